import Foundation
internal import HookstampGenerated

/// The headers that the core reads under one scheme. No others are copied.
struct WantedHeaders: Sendable {
    private static let builtInNames = Set(schemeNames())
    private static let lock = NSLock()
    private nonisolated(unsafe) static var builtIn: [String: WantedHeaders] = [:]

    /// A built-in scheme's are shared, for those who build a ``Webhook`` for each request.
    static func of(scheme: String, engine: Engine) -> WantedHeaders {
        guard builtInNames.contains(scheme) else { return WantedHeaders(engine.wantedHeaders()) }
        return lock.withLock {
            let wanted = builtIn[scheme] ?? WantedHeaders(engine.wantedHeaders())
            builtIn[scheme] = wanted
            return wanted
        }
    }

    private let byLength: [Int: [[UInt8]]]

    private init(_ names: [String]) {
        byLength = Dictionary(grouping: names.map { Array($0.utf8) }, by: \.count)
    }

    func contains(_ name: String) -> Bool {
        // Ignoring the bit for letter case lets a few other names by, which the core passes over.
        byLength[name.utf8.count, default: []].contains { wanted in
            wanted.elementsEqual(name.utf8) { $0 | 0x20 == $1 | 0x20 }
        }
    }
}
