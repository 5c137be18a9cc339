import Foundation
import Hookstamp
import XCTest

let secret = "whsec_" + Data("a key for these tests, 32 bytes.".utf8).base64EncodedString()
let event = Data(#"{"type":"envelope.completed","data":{"pages":3}}"#.utf8)
let signingTime = Date(timeIntervalSince1970: 1_790_140_891)

/// What `call` throws. The test fails if it throws nothing.
func failure<Value>(
    of call: @autoclosure () throws -> Value, file: StaticString = #filePath, line: UInt = #line
) -> WebhookError? {
    do {
        _ = try call()
        XCTFail("nothing was thrown", file: file, line: line)
        return nil
    } catch {
        return error as? WebhookError
    }
}

/// A verified delivery of `body`.
func deliver(_ body: Data, scheme: String = "standard") throws -> Delivery {
    let webhook = try Webhook(secret: secret, scheme: scheme)
    return try webhook.verifyDelivery(body, headers: webhook.signHeaders(body))
}
