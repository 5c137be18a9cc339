import Foundation
internal import HookstampGenerated

/// What to send with a body.
public struct SignedRequest: Sendable, Equatable {
    public let headers: [String: String]
    /// The URL to send to. A few schemes add to its query.
    public let url: String?
}

extension Webhook {
    /// The signature header's value, with one entry for each secret where the scheme allows it.
    public func sign(
        _ body: Data, id: String?, timestamp: Date, url: String? = nil, method: String? = nil
    ) throws -> String {
        let stamp = Stamp(
            id: id, timestamp: timestamp.timeIntervalSince1970, url: url, method: method)
        return try translated { try engine.sign(body: lendable(body), stamp: stamp) }
    }

    /// Every header to send. The id is a fresh one unless you give it.
    public func signHeaders(
        _ body: Data, id: String? = nil, timestamp: Date = Date(), url: String? = nil,
        method: String? = nil
    ) throws -> [String: String] {
        let stamp = Stamp(
            id: id, timestamp: timestamp.timeIntervalSince1970, url: url, method: method)
        return try byName(translated { try engine.signHeaders(body: lendable(body), stamp: stamp) })
    }

    /// The headers and the URL, for the schemes that put something in the URL.
    public func signRequest(
        _ body: Data, id: String? = nil, timestamp: Date = Date(), url: String? = nil,
        method: String? = nil
    ) throws -> SignedRequest {
        let stamp = Stamp(
            id: id, timestamp: timestamp.timeIntervalSince1970, url: url, method: method)
        let signed = try translated { try engine.signRequest(body: lendable(body), stamp: stamp) }
        return SignedRequest(headers: byName(signed.headers), url: signed.url)
    }
}

private func byName(_ headers: [SignedHeader]) -> [String: String] {
    Dictionary(headers.lazy.map { ($0.name, $0.value) }) { _, last in last }
}
