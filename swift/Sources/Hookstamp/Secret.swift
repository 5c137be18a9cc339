import Foundation
internal import HookstampGenerated

/// A signing secret, public key or secret key. A string literal is one too.
public struct Secret: Sendable, ExpressibleByStringLiteral {
    let material: KeyMaterial

    /// The secret as its issuer shows it. `nil`, as from an unset variable, is `invalid_secret`.
    public init(_ text: String?) {
        material = .text(text: text ?? "")
    }

    /// The key's own bytes, which are not decoded.
    public init(rawKey: Data) {
        material = .raw(key: rawKey)
    }

    public init(stringLiteral text: String) {
        self.init(text)
    }
}

extension Secret: CustomStringConvertible, CustomReflectable {
    public var description: String { "Secret(hidden)" }
    public var customMirror: Mirror { Mirror(self, children: []) }
}
