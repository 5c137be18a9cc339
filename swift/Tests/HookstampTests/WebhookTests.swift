import Foundation
import Hookstamp
import XCTest

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

final class WebhookTests: XCTestCase {
    func testTakesEachKindOfHeaderContainer() throws {
        let webhook = try Webhook(secret: secret)
        let headers = try webhook.signHeaders(event, id: "msg_1")
        var values = headers.mapValues { [$0] }
        values["webhook-signature"]?.insert("v1,AAAA", at: 0)
        let lines = headers.map { (name: $0.key.uppercased(), value: $0.value) }

        for request in [
            WebhookRequest(body: event, headers: headers),
            WebhookRequest(body: event, headerValues: values),
            WebhookRequest(body: event, headerLines: lines),
        ] {
            XCTAssertEqual(try webhook.verifyDelivery(request).id, "msg_1")
        }
    }

    func testAMissingHeaderNamesTheSchemeOfTheRequest() throws {
        let headers = try Webhook(secret: secret, scheme: "stripe").signHeaders(event)
        let error = failure(of: try Webhook(secret: secret).verify(event, headers: headers))
        XCTAssertEqual(error?.code, .missingHeader)
        XCTAssertEqual(error?.message.contains("'stripe'"), true)
    }

    func testSignsAndVerifiesAURLRequest() throws {
        for scheme in ["standard", "hubspot", "twilio", "pandadoc"] {
            let webhook = try Webhook(secret: secret, scheme: scheme)
            var request = URLRequest(url: URL(string: "https://example.com/hooks?a=b%20c")!)
            request.httpMethod = "POST"
            request.httpBody = event
            try webhook.sign(&request)
            XCTAssertEqual(try webhook.verifyDelivery(request).body, event, scheme)

            request.httpBody = Data("{}".utf8)
            XCTAssertEqual(
                failure(of: try webhook.verifyDelivery(request))?.code, .signatureMismatch)
        }
    }

    func testRefusesAStreamedBodyRatherThanSigningNothing() throws {
        var request = URLRequest(url: URL(string: "https://example.com")!)
        request.httpBodyStream = InputStream(data: event)
        XCTAssertEqual(failure(of: try Webhook(secret: secret).sign(&request))?.code, .bodyNotRaw)
    }

    func testVerifiesASliceOfData() throws {
        let slice = (Data("junk".utf8) + event).dropFirst(4)
        let webhook = try Webhook(secret: secret)
        let parsed = try webhook.verify(slice, headers: webhook.signHeaders(event))
        XCTAssertEqual((parsed as? [String: Any])?["type"] as? String, "envelope.completed")
    }

    func testRefusesABodyTooLongToLend() throws {
        // Zeroed pages that nobody reads take no memory.
        let length = Int(Int32.max) + 1
        let body = Data(bytesNoCopy: calloc(length, 1), count: length, deallocator: .free)
        let webhook = try Webhook(secret: secret, maxBodyBytes: .max)
        XCTAssertEqual(failure(of: try webhook.verify(body, headers: [:]))?.code, .bodyTooLarge)
        XCTAssertEqual(failure(of: try webhook.diagnose(body, headers: [:]))?.code, .bodyTooLarge)
        XCTAssertEqual(failure(of: try webhook.signHeaders(body))?.code, .bodyTooLarge)
    }

    func testCarriesArgumentsAndRepliesOfEverySize() throws {
        let webhook = try Webhook(secret: secret)
        for length in Array(800...1100) + [8192] {
            let text = String(repeating: "x", count: length)
            let body = Data(#"{"type":"\#(text)"}"#.utf8)
            let delivery = try webhook.verifyDelivery(
                body, headers: webhook.signHeaders(body, id: text))
            XCTAssertEqual(delivery.id, text)
            XCTAssertEqual(delivery.eventType, text)
        }
    }

    func testErrorsHaveAKindAndASkew() throws {
        let webhook = try Webhook(secret: secret)
        let headers = try webhook.signHeaders(event, timestamp: signingTime)
        let late = failure(of: try webhook.verify(event, headers: headers, now: signingTime + 301))
        XCTAssertEqual(late?.code, .timestampTooOld)
        XCTAssertEqual(late?.kind, .verification)
        XCTAssertEqual(late?.skew, 301)
        XCTAssertEqual(late?.localizedDescription, late?.message)
        XCTAssertEqual(
            try webhook.diagnose(event, headers: headers, now: signingTime - 400).skew, -400)
        XCTAssertEqual(failure(of: try Webhook(secret: nil))?.kind, .config)
    }

    func testRefusesBadArguments() throws {
        XCTAssertEqual(failure(of: try Webhook(secret: nil))?.code, .invalidSecret)
        XCTAssertEqual(failure(of: try Webhook(secrets: []))?.code, .invalidSecret)
        XCTAssertEqual(
            failure(of: try Webhook(secret: secret, tolerance: .nan))?.code, .invalidArgument)
        XCTAssertEqual(
            failure(of: try Webhook(secret: secret, maxBodyBytes: -1))?.code, .invalidArgument)
        for seconds in [Double.nan, .infinity, -1, 1_790_140_891_000] {
            let time = Date(timeIntervalSince1970: seconds)
            let error = failure(of: try Webhook(secret: secret).signHeaders(event, timestamp: time))
            XCTAssertEqual(error?.code, .invalidArgument)
        }
    }

    func testADescribedSchemeWorksAsACustomOne() throws {
        XCTAssertTrue(Webhook.schemes.contains("stripe"))
        let custom = try Webhook(secret: secret, scheme: Webhook.describeScheme("stripe"))
        let headers = try Webhook(secret: secret, scheme: "stripe").signHeaders(event)
        XCTAssertEqual(
            try custom.verifyDelivery(event, headers: headers).eventType, "envelope.completed")
    }

    func testPrintingShowsNoSecret() throws {
        let keys = try WebhookAsymmetric.generateKeyPair()
        let values: [Any] = [keys, Secret(keys.secretKey), try Webhook(secret: keys.secretKey)]
        for value in values {
            var printed = "\(value) \(String(reflecting: value))"
            dump(value, to: &printed)
            XCTAssertFalse(printed.contains(keys.secretKey.dropFirst(5)), printed)
        }
    }

    func testTasksShareOneWebhook() async throws {
        let webhook = try Webhook(secret: secret)
        try await withThrowingTaskGroup(of: Void.self) { group in
            for task in 0..<8 {
                group.addTask {
                    for round in 0..<200 {
                        let id = "msg_\(task)_\(round)"
                        let headers = try webhook.signHeaders(event, id: id)
                        XCTAssertEqual(try webhook.verifyDelivery(event, headers: headers).id, id)
                        let error = failure(
                            of: try webhook.verifyDelivery(Data(), headers: headers))
                        XCTAssertEqual(error?.code, .signatureMismatch)
                    }
                }
            }
            try await group.waitForAll()
        }
    }
}
