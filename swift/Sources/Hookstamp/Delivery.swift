import Foundation
internal import HookstampGenerated

/// A request that was verified. Its body is parsed only when you ask.
public struct Delivery: Sendable {
    public let body: Data
    let accepted: Accepted
    let engine: Engine

    /// The provider's id for the event, if it is signed: in a header, or in the body.
    public var id: String? {
        accepted.mayHaveIdInBody
            ? engine.eventId(body: body, accepted: accepted) : accepted.headerId
    }

    /// The signed time in Unix seconds, if the scheme signs one.
    public var timestamp: Int64? { accepted.timestamp }

    /// Which of the secrets matched.
    public var secretIndex: Int { Int(accepted.secretIndex) }

    /// ``timestamp`` as a date.
    public var date: Date? { timestamp.map { Date(timeIntervalSince1970: TimeInterval($0)) } }

    /// The event's type, found without parsing the rest of the body.
    public var eventType: String? { engine.eventType(body: body) }

    /// The provider's full name for the event, such as `pull_request.opened`. For some schemes it
    /// rests on a header that is not signed.
    public var topic: String? { engine.topic(body: body, accepted: accepted) }

    /// The body as `JSONSerialization` reads it, or `nil` if it is empty. Where the provider sends
    /// its JSON in a form field, this and ``decode(_:using:)`` read that field.
    public func json() throws -> Any? {
        guard !body.isEmpty else { return nil }
        let value = try parse {
            try JSONSerialization.jsonObject(with: $0, options: .fragmentsAllowed)
        }
        return value
    }

    /// The body as a type of your own. One that does not fit it is `invalid_payload`.
    public func decode<Event: Decodable>(
        _ type: Event.Type = Event.self, using decoder: JSONDecoder = JSONDecoder()
    ) throws -> Event {
        try parse { try decoder.decode(type, from: $0) }
    }

    private func parse<Value>(with parser: (Data) throws -> Value) throws -> Value {
        let json = try translated { try engine.jsonForSwift(body: body) }.map { Data($0.utf8) }
        do {
            return try parser(json ?? body)
        } catch {
            throw WebhookError(
                code: .invalidPayload, kind: .payload,
                message: "the body is authentic JSON, but cannot be read as \(Value.self): "
                    + escape(text: Data(explanation(of: error).utf8)))
        }
    }
}

/// Where decoding stopped and why, which a `DecodingError`'s own description buries.
private func explanation(of error: any Error) -> String {
    func path(_ keys: [any CodingKey]) -> String {
        keys.map { $0.intValue.map(String.init) ?? $0.stringValue }.joined(separator: ".")
    }
    switch error as? DecodingError {
    case .keyNotFound(let key, let context):
        return "\(path(context.codingPath + [key])) is missing"
    case .typeMismatch(let type, let context), .valueNotFound(let type, let context):
        return "\(path(context.codingPath)) is not \(type)"
    case .dataCorrupted(let context):
        return "\(path(context.codingPath)): \(context.debugDescription)"
    default:
        return error.localizedDescription
    }
}

extension Delivery: CustomStringConvertible {
    public var description: String { "Delivery(\(body.count) bytes, secretIndex: \(secretIndex))" }
}
