import Foundation
import Hookstamp
import XCTest

final class VectorTests: XCTestCase {
    func testEveryVector() throws {
        let checkout = URL(fileURLWithPath: #filePath + "/../../../..").standardized
        try runVectors(in: checkout.appendingPathComponent("tests/vectors"))
        if let extra = ProcessInfo.processInfo.environment["HOOKSTAMP_EXTRA_VECTORS"] {
            try runVectors(in: URL(fileURLWithPath: extra))
        }
    }

    private func runVectors(in folder: URL) throws {
        let decoder = JSONDecoder()
        var count = 0
        for name in try FileManager.default.contentsOfDirectory(atPath: folder.path)
        where name.hasSuffix(".json") && name != "schema.json" {
            let file = try Data(contentsOf: folder.appendingPathComponent(name))
            for fields in try decoder.decode([[String: JSON]].self, from: file) {
                try Vector(fields: fields).run(file: name)
                count += 1
            }
        }
        XCTAssertGreaterThan(count, 0, "no vectors in \(folder.path)")
        print("Ran \(count) vectors from \(folder.path)")
    }
}

private struct Vector {
    let fields: [String: JSON]

    subscript(name: String) -> JSON { fields[name] ?? .null }

    func run(file: String) throws {
        let expected = self["expect"].text ?? "ok"
        let label = "\(file): \(self["name"].text ?? "")"
        do {
            for (name, actual) in try results() {
                XCTAssertEqual(actual, try expectedValue(of: name), "\(label): \(name)")
            }
            XCTAssertEqual("ok", expected, label)
        } catch let error as WebhookError {
            XCTAssertEqual(error.code.rawValue, expected, "\(label): \(error.message)")
        }
    }

    /// What the library gave, under the names of the fields that say what it should give.
    private func results() throws -> [String: JSON] {
        switch self["kind"].text {
        case nil: return try verify()
        case "sign": return try sign()
        case "challenge": return try answerChallenge()
        case "diagnose":
            return [
                "cause": .text(try webhook().diagnose(request, now: date("now")).cause.rawValue)
            ]
        case "json":
            _ = try deliver(body).json()
            return [:]
        case "retry": return try decideRetry()
        case let kind?:
            XCTFail("unknown kind of vector: \(kind)")
            return [:]
        }
    }

    private func expectedValue(of name: String) throws -> JSON {
        name == "signed_headers" ? lowercasing(pairs(name)) : self[name]
    }

    private func verify() throws -> [String: JSON] {
        let delivery = try webhook().verifyDelivery(request, now: date("now"))
        guard case .object(let expected) = self["delivery"] else { return [:] }
        let actual: [String: JSON] = [
            "id": JSON(delivery.id),
            "timestamp": delivery.timestamp.map(JSON.integer) ?? .null,
            "secret_index": .integer(Int64(delivery.secretIndex)),
            "event_type": JSON(delivery.eventType),
            "topic": JSON(delivery.topic),
        ]
        return ["delivery": .object(actual.filter { expected[$0.key] != nil })]
    }

    private func sign() throws -> [String: JSON] {
        let webhook = try webhook()
        let (id, time) = (self["id"].text, date("timestamp"))
        let (url, method) = (self["url"].text, self["method"].text)
        let signed = try webhook.signRequest(
            body, id: id, timestamp: time, url: url, method: method)
        var results = [
            "signed_headers": lowercasing(signed.headers.map { ($0.key, $0.value) }),
            "signed_url": JSON(signed.url),
        ]
        if self["signature"] != .null {
            results["signature"] = .text(
                try webhook.sign(body, id: id, timestamp: time, url: url, method: method))
        }
        return results.filter { fields[$0.key] != nil }
    }

    private func answerChallenge() throws -> [String: JSON] {
        let (webhook, challenge) = (try webhook(), self["challenge"].text!)
        let response = try webhook.endpointVerificationResponse(challenge: challenge)
        try webhook.verifyEndpointVerificationResponse(challenge: challenge, response: response)
        let altered = response.replacingOccurrences(of: ",", with: ",A")
        let error = failure(
            of: try webhook.verifyEndpointVerificationResponse(
                challenge: challenge, response: altered))
        XCTAssertEqual(error?.code, .signatureMismatch)
        return ["response": .text(response)]
    }

    private func decideRetry() throws -> [String: JSON] {
        let decision = try RetryPolicy(scheme: self["scheme"].text!).decide(
            attempts: self["attempts"].integer!, status: self["status"].integer,
            retryAfter: self["retry_after"].text, startedAt: date("started_at"), now: date("now"))
        switch decision {
        case .delivered: return ["decision": .text("delivered")]
        case .giveUp: return ["decision": .text("give_up")]
        case .retry(let time):
            return [
                "decision": .text("retry"), "retry_at": .integer(Int64(time.timeIntervalSince1970)),
            ]
        }
    }

    private func webhook() throws -> Webhook {
        let secrets = self["secrets"].items.map { secret in
            guard case .object(let raw) = secret else { return Secret(secret.text) }
            return Secret(rawKey: Data(base64Encoded: raw["base64"]!.text!)!)
        }
        return try Webhook(
            secrets: secrets,
            scheme: self["scheme"].text
                ?? String(decoding: JSONEncoder().encode(self["scheme"]), as: UTF8.self),
            tolerance: self["tolerance"].number, maxBodyBytes: self["max_body_bytes"].integer,
            endpointId: self["endpoint_id"].text)
    }

    private var body: Data {
        self["body_base64"].text.map { Data(base64Encoded: $0)! } ?? Data(self["body"].text!.utf8)
    }

    private var request: WebhookRequest {
        WebhookRequest(
            body: body, headerLines: pairs("headers"), url: self["url"].text,
            method: self["method"].text)
    }

    private func date(_ name: String) -> Date {
        Date(timeIntervalSince1970: self[name].number!)
    }

    private func pairs(_ name: String) -> [(name: String, value: String)] {
        self[name].items.map { ($0.items[0].text!, $0.items[1].text!) }
    }

    private func lowercasing(_ headers: [(name: String, value: String)]) -> JSON {
        .object(
            Dictionary(
                uniqueKeysWithValues: headers.map { ($0.name.lowercased(), .text($0.value)) }))
    }
}
