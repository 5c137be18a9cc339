import Foundation
internal import HookstampGenerated

// The API does not declare `throws(WebhookError)`: Swift 6.0 crashes on a caller's `catch … where`.

/// Every failure that Hookstamp throws. Its message never holds a secret or an expected signature.
public struct WebhookError: Error, Sendable, Equatable {
    /// A stable name for the failure, the same in every language.
    public enum Code: String, Sendable, CaseIterable {
        case missingHeader = "missing_header"
        case malformedHeader = "malformed_header"
        case signatureMismatch = "signature_mismatch"
        case timestampTooOld = "timestamp_too_old"
        case timestampTooNew = "timestamp_too_new"
        case bodyTooLarge = "body_too_large"
        case invalidPayload = "invalid_payload"
        case invalidSecret = "invalid_secret"
        case unknownScheme = "unknown_scheme"
        case invalidArgument = "invalid_argument"
        case bodyNotRaw = "body_not_raw"
    }

    /// Whose problem the failure is.
    public enum Kind: String, Sendable {
        /// The request is not authentic or not fresh.
        case verification
        /// The request is authentic, but its body cannot be read.
        case payload
        /// The caller made a mistake.
        case config
    }

    public let code: Code
    public let kind: Kind
    /// Names the cause and the fix.
    public let message: String
    /// For the two timestamp codes, the clock minus the signed timestamp, in seconds.
    public var skew: Int64? = nil
}

extension WebhookError: LocalizedError, CustomStringConvertible {
    public var description: String { "\(code.rawValue): \(message)" }
    public var errorDescription: String? { message }
}

extension WebhookError.Code {
    init(_ code: ErrorCode) {
        switch code {
        case .missingHeader: self = .missingHeader
        case .malformedHeader: self = .malformedHeader
        case .signatureMismatch: self = .signatureMismatch
        case .timestampTooOld: self = .timestampTooOld
        case .timestampTooNew: self = .timestampTooNew
        case .bodyTooLarge: self = .bodyTooLarge
        case .invalidPayload: self = .invalidPayload
        case .invalidSecret: self = .invalidSecret
        case .unknownScheme: self = .unknownScheme
        case .invalidArgument: self = .invalidArgument
        case .bodyNotRaw: self = .bodyNotRaw
        }
    }
}

extension WebhookError.Kind {
    init(_ kind: ErrorClass) {
        switch kind {
        case .verification: self = .verification
        case .payload: self = .payload
        case .config: self = .config
        }
    }
}

/// Runs a generated function, and turns its failure into ours.
func translated<Value>(_ call: () throws -> Value) throws -> Value {
    do {
        return try call()
    } catch Failure.Raised(let fault) {
        throw WebhookError(
            code: .init(fault.code), kind: .init(fault.kind), message: fault.message,
            skew: fault.skew)
    }
}

/// The same body, unless it is so long that uniffi would trap on lending it to Rust.
func lendable(_ body: Data) throws -> Data {
    guard body.count <= Int32.max else {
        throw WebhookError(
            code: .bodyTooLarge, kind: .verification,
            message: "the body is 2 GiB or longer, which is more than the Swift package takes")
    }
    return body
}
