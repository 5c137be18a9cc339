import Foundation
internal import HookstampGenerated

/// A request as it arrived. Header names may be in any case.
///
/// Only the schemes that sign them need `url` and `method`. The URL is text, because it must be
/// exactly what the sender signed.
public struct WebhookRequest: Sendable {
    private enum Headers {
        case dictionary([String: String])
        case lines([(name: String, value: String)])
    }

    public let body: Data
    private let headers: Headers
    private let url: String?
    private let method: String?

    public init(body: Data, headers: [String: String], url: String? = nil, method: String? = nil) {
        self.body = body
        self.headers = .dictionary(headers)
        self.url = url
        self.method = method
    }

    /// Takes one pair for each header line, which is what SwiftNIO's `HTTPHeaders` holds.
    public init(
        body: Data, headerLines: some Sequence<(name: String, value: String)>,
        url: String? = nil, method: String? = nil
    ) {
        self.body = body
        self.headers = .lines(Array(headerLines))
        self.url = url
        self.method = method
    }

    /// Takes every value of each header.
    public init(
        body: Data, headerValues: [String: [String]], url: String? = nil, method: String? = nil
    ) {
        let lines = headerValues.flatMap { name, values in values.map { (name: name, value: $0) } }
        self.init(body: body, headerLines: lines, url: url, method: method)
    }

    func head(keeping isKept: (_ name: String) -> Bool) -> Head {
        func line(name: String, value: String) -> HeaderLine? {
            isKept(name) ? HeaderLine(name: cutBytes(of: name), value: cutBytes(of: value)) : nil
        }
        let lines =
            switch headers {
            case .dictionary(let dictionary): dictionary.compactMap(line)
            case .lines(let lines): lines.compactMap(line)
            }
        return Head(headers: lines, url: url, method: method)
    }
}

private let longestHeader = Int(headerCut())

private func cutBytes(of text: String) -> Data {
    var text = text
    return text.withUTF8 { Data(buffer: UnsafeBufferPointer(rebasing: $0.prefix(longestHeader))) }
}
