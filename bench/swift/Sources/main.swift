// Times the Swift calls. bench/mobile/run.py drives it.

import Foundation
import Hookstamp

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

struct Job: Decodable {
    let operation: String
    let scheme: String
    let secrets: [String]
    let endpointId: String?
    let url: String?
    let otherHeaders: [[String]]
    let headerCount: Int
    let file: String
}

struct Event: Decodable {
    let type: String
}

/// The best of many short batches, some of which no other process interrupts.
func microseconds(_ call: () throws -> Bool) rethrows -> Double {
    let deadline = ContinuousClock.now + .milliseconds(50)
    var (calls, best) = (1, Double.infinity)
    while ContinuousClock.now < deadline {
        let elapsed = try ContinuousClock().measure {
            for _ in 0..<calls {
                guard try call() else { fatalError("a wrong result") }
            }
        }
        best = min(best, elapsed / .microseconds(calls))
        calls *= elapsed < .microseconds(250) ? 2 : 1
    }
    return best
}

func measure(_ job: Job) throws -> Double {
    func build(_ secrets: [String]) throws -> Webhook {
        try Webhook(
            secrets: secrets.map { Secret($0) }, scheme: job.scheme, endpointId: job.endpointId)
    }
    let (webhook, signer) = (try build(job.secrets), try build(job.secrets.suffix(1)))

    let body = try Data(contentsOf: URL(fileURLWithPath: job.file))
    let signed = try signer.signRequest(body, url: job.url)
    let others = job.otherHeaders.prefix(job.headerCount - signed.headers.count)
    let headers = signed.headers.merging(others.map { ($0[0], $0[1]) }) { first, _ in first }
    precondition(headers.count == job.headerCount)
    func verify(_ body: Data) throws -> Delivery {
        try webhook.verifyDelivery(body, headers: headers, url: signed.url)
    }

    switch job.operation {
    case "verify":
        return try microseconds { try verify(body).secretIndex == job.secrets.count - 1 }
    case "lines":
        let lines = headers.map { (name: $0.key, value: $0.value) }
        return try microseconds {
            try webhook.verifyDelivery(WebhookRequest(body: body, headerLines: lines)).id != nil
        }
    case "multimap":
        let values = headers.mapValues { [$0] }
        return try microseconds {
            try webhook.verifyDelivery(WebhookRequest(body: body, headerValues: values)).id != nil
        }
    case "url-request":
        var request = URLRequest(url: URL(string: "https://example.com/hooks")!)
        (request.httpMethod, request.httpBody, request.allHTTPHeaderFields) = (
            "POST", body, headers
        )
        return try microseconds { try webhook.verifyDelivery(request).id != nil }
    case "reject":
        let forged = body.dropFirst()
        return try microseconds {
            do {
                _ = try verify(forged)
                return false
            } catch let error as WebhookError {
                return error.code == .signatureMismatch
            }
        }
    case "event-type":
        return try microseconds { try verify(body).eventType != nil }
    case "build":
        return try microseconds {
            try build(job.secrets).verifyDelivery(body, headers: headers).id != nil
        }
    case "sign":
        let time = Date()
        return try microseconds { try !signer.sign(body, id: "msg_1", timestamp: time).isEmpty }
    case "json":
        let decoder = JSONDecoder()
        return try microseconds {
            try !verify(body).decode(Event.self, using: decoder).type.isEmpty
        }
    case "peer-json":
        let decoder = JSONDecoder()
        return try microseconds { try !decoder.decode(Event.self, from: body).type.isEmpty }
    default:
        fatalError("no operation called \(job.operation)")
    }
}

while let line = readLine() {
    let time = try measure(JSONDecoder().decode(Job.self, from: Data(line.utf8)))
    FileHandle.standardOutput.write(Data("\(time)\n".utf8))
}
