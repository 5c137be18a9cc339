import Foundation
import Hookstamp
import XCTest

final class PayloadTests: XCTestCase {
    struct Event: Decodable, Equatable {
        struct Details: Decodable, Equatable { let pages: Int }
        let data: Details
    }

    func testDecodesAfterABOM() throws {
        let delivery = try deliver(Data("\u{FEFF}".utf8) + event)
        XCTAssertEqual(try delivery.decode(Event.self), Event(data: .init(pages: 3)))
    }

    func testReadsTheFormFieldOfAProviderThatSendsOne() throws {
        let form = Data("payload=%7B%22type%22%3A%22a+%26+%E7%BD%B2%5Cud800%22%7D".utf8)
        for scheme in ["slack", "github"] {
            let delivery = try deliver(form, scheme: scheme)
            XCTAssertEqual(try delivery.decode(), ["type": "a & 署\u{FFFD}"])
            XCTAssertEqual(try delivery.json() as? [String: String], ["type": "a & 署\u{FFFD}"])
            let invalid = try deliver(Data("payload=%5B1%2C%5D".utf8), scheme: scheme)
            XCTAssertEqual(failure(of: try invalid.json())?.code, .invalidPayload)
        }
        XCTAssertEqual(
            failure(of: try deliver(form, scheme: "stripe").json())?.code, .invalidPayload)
    }

    func testAnEmptyBodyHasNoJSON() throws {
        XCTAssertNil(try deliver(Data()).json())
        XCTAssertEqual(failure(of: try deliver(Data()).decode(Event.self))?.code, .invalidPayload)
    }

    func testAWrongShapeNamesTheMember() throws {
        let error = failure(of: try deliver(Data(#"{"data":{}}"#.utf8)).decode(Event.self))
        XCTAssertEqual(error?.kind, .payload)
        XCTAssertEqual(error?.message.hasSuffix("data.pages is missing"), true)
    }

    func testRefusesWhatOnlyFoundationCallsJSON() throws {
        for body in [Data("[1,]".utf8), "[1]".data(using: .utf16LittleEndian)!] {
            XCTAssertEqual(failure(of: try deliver(body).decode([Int].self))?.code, .invalidPayload)
        }
    }

    func testLoneSurrogatesBecomeReplacementCharacters() throws {
        let body = Data(
            (#"\#u{FEFF}["\ud800","\udc00\ud83d\ude00","\\ud800","\ud800\u0041"]"#).utf8)
        let delivery = try deliver(body)
        XCTAssertEqual(try delivery.decode(), ["\u{FFFD}", "\u{FFFD}😀", #"\ud800"#, "\u{FFFD}A"])
        XCTAssertEqual(delivery.body, body)
    }
}
