//! Who is calling: a tenant in one mode, and what the key allows.

use std::sync::Arc;

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    Test,
    Live,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Scope {
    /// Manage endpoints, and read and replay their deliveries
    #[value(name = "org:manage")]
    Manage,
    /// Publish and redeliver events
    #[value(name = "events:write")]
    Publish,
}

/// A tenant in one mode, or the operator in one. Every endpoint and event belongs to exactly one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Space(Arc<str>);

impl Mode {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Live => "live",
        }
    }
}

impl Scope {
    pub(crate) const ALL: [Self; 2] = [Self::Manage, Self::Publish];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Manage => "org:manage",
            Self::Publish => "events:write",
        }
    }
}

impl Space {
    pub(crate) fn new(mode: Mode, tenant: &str) -> Self {
        Self(format!("{}:{tenant}", mode.as_str()).into())
    }

    /// A tenant's space, from a name that somebody gave.
    pub(crate) fn of_tenant(mode: Mode, name: &str) -> Result<Self, String> {
        let name = name.trim();
        hookstamp::outbox::check_tenant(name)?;
        Ok(Self::new(mode, name))
    }

    /// Where operator keys and the endpoints for notices are.
    pub(crate) fn of_operator(mode: Mode) -> Self {
        Self::new(mode, "")
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.tenant().is_empty()
    }

    pub(crate) fn from_stored(text: String) -> Self {
        Self(text.into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn mode(&self) -> Mode {
        if self.0.starts_with("test:") { Mode::Test } else { Mode::Live }
    }

    pub(crate) fn tenant(&self) -> &str {
        self.0.split_once(':').map_or("", |(_, tenant)| tenant)
    }
}
