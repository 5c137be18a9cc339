<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.hookstamp</groupId>
  <artifactId>hookstamp</artifactId>
  <version>0.1.0</version>

  <name>Hookstamp</name>
  <description>Sign and verify webhooks from Kotlin and Java.</description>
  <licenses>
    <license><name>MIT</name></license>
    <license><name>Apache-2.0</name></license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <kotlin.version>2.5.0</kotlin.version>
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
    <jna.version>5.19.1</jna.version>
    <junit.version>6.1.3</junit.version>
    <excludedGroups>slow</excludedGroups>
    <maven.compiler.release>25</maven.compiler.release>
    <!-- A folder for each platform, named as JNA names it. scripts/build-uniffi-library fills it. -->
    <native.directory>${project.basedir}/../target/uniffi-dev/jvm</native.directory>
    <output.directory>${project.basedir}/target</output.directory>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-serialization-json-jvm</artifactId>
      <version>1.13.0</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>${jna.version}</version>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.standardwebhooks</groupId>
      <artifactId>standardwebhooks</artifactId>
      <version>1.3.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${output.directory}</directory>
    <resources>
      <resource><directory>src/main/resources</directory></resource>
      <resource><directory>${native.directory}</directory></resource>
    </resources>

    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <goals><goal>enforce</goal></goals>
            <configuration>
              <rules>
                <requireJavaVersion><version>25</version></requireJavaVersion>
                <requireMavenVersion><version>3.10</version></requireMavenVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>${kotlin.version}</version>
        <configuration>
          <compilerPlugins><plugin>kotlinx-serialization</plugin></compilerPlugins>
        </configuration>
        <executions>
          <execution>
            <id>compile</id>
            <goals><goal>compile</goal></goals>
            <configuration>
              <sourceDirs>
                <sourceDir>src/main/kotlin</sourceDir>
                <sourceDir>src/generated/kotlin</sourceDir>
              </sourceDirs>
              <!-- Java 8's class library is what Android has. -->
              <jvmTarget>1.8</jvmTarget>
              <args>
                <arg>-Xjdk-release=1.8</arg>
                <arg>-Werror</arg>
              </args>
            </configuration>
          </execution>
          <execution>
            <id>test-compile</id>
            <goals><goal>test-compile</goal></goals>
            <configuration>
              <sourceDirs>
                <sourceDir>src/test/kotlin</sourceDir>
                <sourceDir>examples</sourceDir>
                <sourceDir>../bench/kotlin</sourceDir>
              </sourceDirs>
              <jvmTarget>25</jvmTarget>
            </configuration>
          </execution>
        </executions>
        <dependencies>
          <dependency>
            <groupId>org.jetbrains.kotlin</groupId>
            <artifactId>kotlin-maven-serialization</artifactId>
            <version>${kotlin.version}</version>
          </dependency>
        </dependencies>
      </plugin>

      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <executions>
          <!-- The Java example is compiled after the Kotlin that it calls. -->
          <execution>
            <id>default-testCompile</id>
            <phase>process-test-classes</phase>
            <configuration>
              <compileSourceRoots><root>${project.basedir}/examples</root></compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>

      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.hookstamp</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>

      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.7.0</version>
        <executions>
          <!-- The tests run on the finished jar, so they load its library as a user's program does. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
        <configuration>
          <classesDirectory>${project.build.directory}/${project.build.finalName}.jar</classesDirectory>
          <failIfNoTests>true</failIfNoTests>
        </configuration>
      </plugin>

      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>

      <plugin>
        <groupId>com.github.gantsign.maven</groupId>
        <artifactId>ktlint-maven-plugin</artifactId>
        <version>3.7.1</version>
        <configuration>
          <sourceRoots>
            <root>${project.basedir}/src/main/kotlin</root>
            <root>${project.basedir}/src/test/kotlin</root>
            <root>${project.basedir}/examples</root>
            <root>${project.basedir}/../bench/kotlin</root>
          </sourceRoots>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
