/// The headers that the core reads under one scheme. No others are copied.
struct WantedHeaders: Sendable {
    private let byLength: [Int: [[UInt8]]]

    init(_ names: [String]) {
        byLength = Dictionary(grouping: names.map { Array($0.utf8) }, by: \.count)
    }

    func contains(_ name: String) -> Bool {
        // Ignoring the bit for letter case lets a few other names by, which the core passes over.
        byLength[name.utf8.count, default: []].contains { wanted in
            wanted.elementsEqual(name.utf8) { $0 | 0x20 == $1 | 0x20 }
        }
    }
}
