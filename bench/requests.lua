-- For wrk: sends each line of a file, "id timestamp signature", once, with the same body.
local next_line, head, tail

function init(args)
  next_line = io.lines(args[1])
  local body = assert(io.open(args[2], "rb")):read("*a")
  head = table.concat({
    "POST " .. wrk.path .. " HTTP/1.1",
    "Host: localhost",
    "User-Agent: BonaFide-Webhooks/1",
    "Accept: */*",
    "Accept-Encoding: gzip",
    "X-Forwarded-For: 203.0.113.7",
    "Content-Type: application/json",
    "Content-Length: " .. #body,
  }, "\r\n")
  tail = "\r\n\r\n" .. body
end

function request()
  local id, timestamp, signature = next_line():match("(%S+) (%S+) (%S+)")
  return head .. "\r\nwebhook-id: " .. id .. "\r\nwebhook-timestamp: " .. timestamp
    .. "\r\nwebhook-signature: " .. signature .. tail
end

function done(summary)
  local errors = summary.errors
  print(summary.requests, summary.duration, errors.status + errors.connect + errors.timeout)
end
