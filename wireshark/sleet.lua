-- Wireshark's dissector for Sleet's packets, and for the segment-routing header before them.
-- docs/wireshark.md says how to use it. It is one file so that it can be copied about.

local sleet = Proto("sleet", "Sleet")
local srou = Proto("srou", "Segment Routing over UDP")

sleet.prefs.check_crc = Pref.bool("Check the CRC-32C", true, "Large captures load faster without")

local HELLO, RESET, INQUIRY, LINK_STATE, FRAMES, ENCRYPTED = 0x41, 0x45, 0x46, 0x53, 0x80, 0xb0
local CHECKSUM_BYTES, TAG_BYTES, MAX_PATHS, MOST_EXTENSIONS = 4, 16, 64, 8
local RESET_BYTES, LEAST_FRAMES_BYTES, LEAST_GREETING_BYTES = 13, 22, 86
local BASE_PACKET_BYTES, MAX_PACKET_BYTES = 1200, 8972

local PACKETS = {
    [0x41] = "Hello", [0x42] = "Challenge", [0x43] = "Welcome", [0x44] = "Refusal",
    [0x45] = "Reset", [0x46] = "Inquiry", [0x50] = "Report", [0x51] = "Registration",
    [0x52] = "Link query", [0x53] = "Link state", [0x54] = "Relay probe",
    [0x80] = "Frames", [0xb0] = "Encrypted",
}
local FRAME_TYPES = { [0] = "Padding", "Piece", "Piece", "Ack", "Probe", "Close", [0x80] = "Pace" }
local KINDS = { "Tagged", "Pull", "Body", "Credit", "Want", "Write", "Read", "Atomic", "Result" }
local EXTENSIONS = { "Features", "Class", "Noise", "Seal" }
local REFUSALS = { [0] = "None", "Version", "Full", "Another endpoint", "Key", "No connection" }
local REASONS = { [0] = "Seen", "Not allowed", "Unknown name", "Too long", "Loop", "Unroutable" }
local OUTCOMES = { [0] = "Done", "No region", "Denied", "Out of range", "Misaligned" }
local FUNCTIONS = {
    "Load", "Swap", "Add", "Multiply", "Min", "Max", "And", "Or", "Xor", "Logical and",
    "Logical or", "Logical xor", "Swap if equal", "Swap if unequal", "Swap if less",
    "Swap if less or equal", "Swap if greater", "Swap if greater or equal", "Swap masked",
}
local TYPES = {
    "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64",
}

---- Fields: each has a label and a size in bytes ----

local function number(label, bytes, names, mask)
    return { label = label, bytes = bytes, names = names, mask = mask, base = base.DEC,
             type = ftypes["UINT" .. (bytes == 6 and 64 or 8 * bytes)] }
end

local function hex(label, bytes, names)
    local field = number(label, bytes, names)
    field.base = base.HEX
    return field
end

local function flag(label, mask)
    return { label = label, bytes = 1, type = ftypes.BOOLEAN, base = 8, mask = mask }
end

local function octets(label, bytes) return { label = label, bytes = bytes, type = ftypes.BYTES } end
local function address(label) return { label = label, type = ftypes.STRING } end

local function declare(protocol, prefix, fields)
    local list = {}
    for name, field in pairs(fields) do
        field.handle = ProtoField.new(field.label, prefix .. name, field.type, field.names,
                                      field.base, field.mask)
        list[#list + 1] = field.handle
    end
    protocol.fields = list
    return fields
end

local FIELDS = declare(sleet, "sleet.", {
    type = hex("Type", 1, PACKETS), checksum = hex("CRC-32C", 4), rest = octets("Not dissected"),

    version = number("Version", 1), refusal = number("Refusal", 1, REFUSALS),
    hosts = number("Hosts", 1), host = address("Host"),
    port = number("Listening port", 2), source_port = number("Source port", 2),
    receiver_id = hex("Receiver's connection ID", 8), sender_id = hex("Sender's connection ID", 8),
    endpoint_id = hex("Sender's endpoint ID", 8), wanted_id = hex("Endpoint ID wanted", 8),
    clock_ns = number("Caller's clock (ns)", 8),
    ["cookie.issued_ns"] = number("Cookie issued (ns)", 8),
    ["cookie.proof"] = octets("Cookie's proof", 16),
    flight_credit = number("Flight credit", 4), memory_credit = number("Memory credit", 4),
    packet_limit = number("Largest packet", 2),
    extension = number("Extension", 2, EXTENSIONS), ["extension.length"] = number("Length", 2),
    features = hex("Features", 1), class = number("Class", 1, { "Latency", "Bulk" }),
    ["noise.mode"] = number("Mode", 1, { [0] = "Encrypt", "Admit" }),
    ["noise.message"] = octets("Noise message", 64), ["seal.key_id"] = hex("Key ID", 8),
    ["seal.place"] = hex("Place", 8), ["seal.proof"] = octets("Proof", 16),

    urgency = number("Urgency", 1, { [0] = "None", "Lazy", "Soon", "Now" }, 0x03),
    backlog = flag("Backlog", 0x04), path = number("Path", 1),
    floor_distance = number("Floor distance", 2), number = number("Packet number", 4),
    id = hex("Joined ID", 8), length = number("Length", 2),
    ciphertext = octets("Ciphertext"), tag = octets("Authentication tag", TAG_BYTES),

    frame = hex("Frame", 1, FRAME_TYPES), ["frame.length"] = number("Length", 2),
    padding = octets("Padding"), ["probe.acknowledged"] = number("Seen acknowledged, below", 4),
    ["close.sequence"] = number("First sequence number missing", 6),
    ["pace.rate"] = number("Bytes a second", 6),
    ["piece.header_length"] = number("Header length", 1),
    ["piece.length"] = number("Payload length", 2), ["piece.sequence"] = number("Sequence", 6),
    ["piece.offset"] = number("Offset", 6), ["piece.payload"] = octets("Payload"),
    ["ack.samples"] = number("Samples", 1), ["ack.ranges"] = number("Ranges", 1),
    ["ack.sent_ns"] = number("Sent (ns)", 8), ["ack.marked"] = number("Marked by ECN", 2),
    ["ack.duplicates"] = number("Duplicates", 2), ["ack.drops"] = number("Socket drops", 2),
    ["ack.sample"] = number("Sampled packet", 4), ["ack.held_ns"] = number("Held (ns)", 4),
    ["ack.first"] = number("Range from", 4), ["ack.count"] = number("Packets in range", 2),

    ["message.kind"] = number("Message", 1, KINDS), ["message.flags"] = hex("Flags", 1),
    ["message.ordered"] = flag("Ordered", 0x80), ["message.fetches"] = flag("Fetches", 0x20),
    ["message.matched"] = flag("Awaits its match", 0x10),
    ["message.scarce"] = flag("Memory is scarce", 0x10),
    ["message.for_atomic"] = flag("For an atomic", 0x10),
    ["message.channel"] = number("Channel", 1, nil, 0x0f),
    ["message.number"] = number("Number", 6), ["message.tag"] = hex("Tag", 8),
    ["message.data"] = hex("Data", 8), ["message.length"] = number("Length", 6),
    ["message.eager_length"] = number("Eager length", 4), ["message.total"] = number("Total", 8),
    ["message.key"] = hex("Region's key", 8), ["message.offset"] = number("Offset in region", 8),
    ["message.function"] = number("Function", 1, FUNCTIONS),
    ["message.type"] = number("Element type", 1, TYPES),
    ["message.outcome"] = number("Outcome", 1, OUTCOMES),

    ["report.reason"] = number("Reason", 1, REASONS), ["report.hop"] = number("Hop", 1),
    ["report.relay"] = address("Relay"), ["report.subject"] = address("Subject"),
    ["report.quote"] = octets("Start of the payload", 24),
    ["registration.advertised"] = address("Advertised"),
    ["registration.observed"] = address("Observed"), ["registration.proof"] = octets("Proof", 8),
    ["query.id"] = hex("Query ID", 8), ["query.page"] = number("Page", 2),
    links = number("Links", 1), ["links.next_page"] = number("Next page", 2),
    link = address("Link to"), ["link.round_trip_us"] = number("Round trip (us)", 4),
    ["link.jitter_us"] = number("Jitter (us)", 4), ["link.loss"] = number("Loss in 65,535", 2),
})

local FAMILIES = { "IPv4", "IPv6" }
local SROU_FIELDS = declare(srou, "srou.", {
    magic = hex("Magic", 1), length = number("Length", 1),
    flow_id_length = number("Flow ID length", 1), family = number("Family", 1, FAMILIES),
    retraced = flag("Retraced", 0x80), report_after = number("Report after", 1, nil, 0x0f),
    key_id = hex("Key ID", 8), token = octets("Token", 8), source = address("Source"),
    segment_type = number("Segment type", 1, FAMILIES), list_length = number("List length", 1),
    last_entry = number("Last entry", 1), segments_left = number("Segments left", 1),
    segment = address("Segment"), next = address("Next segment"), options = octets("Options"),
})

local function finding(name, text, group, level)
    return ProtoExpert.new("sleet." .. name, text, expert.group[group], expert.severity[level])
end
local MALFORMED = finding("malformed", "Malformed packet", "MALFORMED", "ERROR")
local BAD_CHECKSUM = finding("bad_checksum", "Wrong CRC-32C", "CHECKSUM", "ERROR")
local CUT = finding("cut", "Cut short by the capture", "UNDECODED", "NOTE")
sleet.experts = { MALFORMED, BAD_CHECKSUM, CUT }

---- A cursor makes every access, so that none is out of bounds. It raises MALFORMED or CUT ----

local Cursor = {}
Cursor.__index = Cursor

function Cursor:left() return self.limit - self.at end

function Cursor:peek(bytes, skip)
    local start = self.at + (skip or 0)
    if start + bytes > self.limit then error(MALFORMED) end
    if start + bytes > self.tvb:len() then error(CUT) end
    return self.tvb(start, bytes)
end

-- Takes the next bytes, and returns a cursor over them.
function Cursor:split(bytes)
    if bytes < 0 or bytes > self:left() then error(MALFORMED) end
    self.at = self.at + bytes
    return setmetatable({ tvb = self.tvb, at = self.at - bytes, limit = self.at, tree = self.tree,
                          fields = self.fields }, Cursor)
end

-- Shows a field without moving on. Returns its value if it is a number, and its item.
function Cursor:show(name, bytes)
    local field = self.fields[name]
    local range = self:peek(bytes or field.bytes)
    local item = self.tree:add(field.handle, range)
    if field.type == ftypes.BYTES then return nil, item end
    return field.type == ftypes.UINT64 and range:uint64() or range:uint(), item
end

function Cursor:take(name, bytes)
    local value, item = self:show(name, bytes)
    self.at = self.at + (bytes or self.fields[name].bytes)
    return value, item
end

function Cursor:take_each(names)
    for name in names:gmatch("%S+") do self:take(name) end
end

function Cursor:take_rest(name)
    if self:left() > 0 then self:take(name, self:left()) end
end

-- Takes a field, under which goes all that `action` takes. Returns what that returns.
function Cursor:nest(name, action)
    local start, outer = self.at, self.tree
    local value, item = self:take(name)
    self.tree = item
    local summary = action(self, value)
    item:set_len(math.min(self.at, self.tvb:len()) - start)
    self.tree = outer
    return summary
end

local MAPPED_PREFIX = string.rep("\0", 10) .. "\255\255"

-- Of 6 or 18 bytes with a port, or 16 without. One that starts with 255 is the hash of a name.
local function address_text(range)
    local length = range:len()
    local port = length == 16 and "" or ":" .. range(length - 2, 2):uint()
    if length > 6 and range(0, 12):raw() ~= MAPPED_PREFIX then
        return string.format(port == "" and "%s" or "[%s]%s", tostring(range(0, 16):ipv6()), port)
    end
    local host = range(length == 6 and 0 or 12, 4)
    if port ~= "" and host(0, 1):uint() == 255 then
        return string.format("@%06x", range(length - 3, 3):uint())
    end
    return tostring(host:ipv4()) .. port
end

function Cursor:take_address(name, bytes)
    local range = self:peek(bytes)
    local text = address_text(range)
    self.at = self.at + bytes
    return text, self.tree:add(self.fields[name].handle, range, text)
end

local function has(flags, mask) return bit.band(flags, mask) ~= 0 end

---- Messages and frames. Each function returns words for the Info column ----

local MESSAGE_FLAGS = {
    Tagged = "ordered matched channel", Pull = "ordered", Body = "ordered", Credit = "scarce",
    Want = "for_atomic", Atomic = "ordered fetches", Result = "ordered",
}

local function request(cursor, kind, flags)
    cursor:take("message.key")
    if has(flags, 0x40) then cursor:take("message.data") end
    cursor:take_each("message.offset message.length")
    if kind == "Atomic" then cursor:take_each("message.function message.type") end
end

local function message(cursor, kind_number)
    local kind = KINDS[kind_number]
    if not kind then return "Message of kind " .. kind_number end
    local flags = cursor:show("message.flags")
    for name in (MESSAGE_FLAGS[kind] or ""):gmatch("%S+") do cursor:show("message." .. name) end
    cursor:split(1)
    if kind == "Credit" or kind == "Want" then
        return kind .. " " .. tostring((cursor:take("message.total")))
    end
    local summary = kind .. " " .. tostring((cursor:take("message.number")))
    if kind == "Tagged" then
        cursor:take("message.tag")
        if has(flags, 0x40) then cursor:take("message.data") end
        if has(flags, 0x20) then cursor:take_each("message.length message.eager_length") end
    elseif kind == "Pull" then
        cursor:take("message.length")
    elseif kind == "Result" then
        summary = summary .. " " .. (OUTCOMES[cursor:take("message.outcome")] or "Refused")
    elseif kind ~= "Body" then
        request(cursor, kind, flags)
    end
    return summary
end

local function piece(cursor, has_offset)
    local header_bytes = cursor:take("piece.header_length")
    local length = cursor:take("piece.length")
    cursor:take("piece.sequence")
    local offset = has_offset and cursor:take("piece.offset") or 0
    local header = cursor:split(header_bytes)
    local summary = header:nest("message.kind", message)
    header:take_rest("rest")
    -- A payload that the capture has cut should not cost the summary.
    local payload = cursor:split(length)
    payload.limit = math.min(payload.limit, cursor.tvb:len())
    payload:take_rest("piece.payload")
    return string.format("%s (%d at %s)", summary, length, tostring(offset))
end

local function acknowledgement(cursor)
    local samples = cursor:take("ack.samples")
    local ranges = cursor:take("ack.ranges")
    cursor:take_each("ack.sent_ns flight_credit ack.marked ack.duplicates ack.drops")
    for _ = 1, samples do cursor:take_each("ack.sample ack.held_ns") end
    local words = { "Ack" }
    for _ = 1, ranges do
        local first = cursor:take("ack.first")
        words[#words + 1] = string.format("%.0f+%d", first, (cursor:take("ack.count")))
    end
    return table.concat(words, " ")
end

local function frame(cursor, type)
    local name = FRAME_TYPES[type]
    if name == "Piece" then return piece(cursor, type == 2) end
    if name == "Ack" then return acknowledgement(cursor) end
    if name == "Padding" then
        cursor:take_rest("padding")
    elseif name == "Probe" then
        cursor:take("probe.acknowledged")
    elseif name == "Close" then
        cursor:take("close.sequence")
    elseif type >= 0x80 then
        local body = cursor:split((cursor:take("frame.length")))
        if name == "Pace" then body:take("pace.rate") end
        body:take_rest("rest")
    else
        error(MALFORMED)
    end
    return name or "Skippable"
end

---- Packets. Each function has a cursor that starts after the type, and adds to `words` ----

local EXTENSION_FIELDS = {
    "features", "class", "noise.mode noise.message", "seal.key_id seal.place seal.proof",
}

local function extension(cursor, type)
    local value = cursor:split((cursor:take("extension.length")))
    value:take_each(EXTENSION_FIELDS[type] or "")
    value:take_rest("rest")
end

local function extensions(cursor)
    while cursor:left() > 0 do cursor:nest("extension", extension) end
end

local function greeting(cursor, words)
    cursor:take("version")
    local refusal = cursor:take("refusal")
    if refusal ~= 0 then words[#words + 1] = REFUSALS[refusal] end
    local hosts = cursor:take("hosts")
    cursor:take_each([[port source_port receiver_id sender_id endpoint_id wanted_id clock_ns
                       cookie.issued_ns cookie.proof flight_credit memory_credit packet_limit]])
    for _ = 1, hosts do cursor:take_address("host", 16) end
    extensions(cursor)
end

local function reset(cursor)
    cursor:take("id")
    extensions(cursor)
end

local function connection_header(cursor, words, second, last)
    local path = cursor:take("path")
    cursor:take(second)
    words[#words] = string.format("%s #%.0f path %d", words[#words], (cursor:take("number")), path)
    cursor:take_each("id " .. last)
end

local function frames(cursor, words)
    connection_header(cursor, words, "floor_distance", "length")
    while cursor:left() > 0 do words[#words + 1] = cursor:nest("frame", frame) end
end

local function encrypted(cursor, words)
    connection_header(cursor, words, "length", "")
    cursor:split(cursor:left() - TAG_BYTES):take_rest("ciphertext")
    cursor:take("tag")
end

local function report(cursor, words)
    words[#words + 1] = REASONS[cursor:take("report.reason")]
    cursor:take("report.hop")
    words[#words + 1] = "by " .. cursor:take_address("report.relay", 18)
    cursor:take_address("report.subject", 18)
    cursor:take("report.quote")
end

local function registration(cursor, words)
    words[#words + 1] = cursor:take_address("registration.advertised", 18)
    cursor:take_address("registration.observed", 18)
    cursor:take("registration.proof")
    cursor:take_rest("padding")
end

local function query(cursor)
    cursor:take("query.page")
    cursor:take("padding", 13)
    cursor:take("query.id")
    cursor:take_rest("padding")
end

local function link_state(cursor)
    local count = cursor:take("links")
    cursor:take_each("links.next_page query.id")
    for _ = 1, count do
        cursor:take_address("link", 18)
        cursor:take_each("link.round_trip_us link.jitter_us link.loss")
    end
end

local BODIES = {
    [0x41] = greeting, [0x42] = greeting, [0x43] = greeting, [0x44] = greeting, [0x45] = reset,
    [0x46] = greeting, [0x50] = report, [0x51] = registration, [0x52] = query, [0x53] = link_state,
    [0x54] = query, [FRAMES] = frames, [ENCRYPTED] = encrypted,
}

local CRC_TABLE = {}
for byte = 0, 255 do
    local crc = byte
    for _ = 1, 8 do crc = bit.bxor(bit.rshift(crc, 1), has(crc, 1) and 0x82f63b78 or 0) end
    CRC_TABLE[byte] = crc
end

local function checksum_is_right(range)
    local band, bxor, rshift = bit.band, bit.bxor, bit.rshift
    local bytes, covered, crc = range:raw(), range:len() - CHECKSUM_BYTES, -1
    for index = 1, covered do
        crc = bxor(CRC_TABLE[band(bxor(crc, bytes:byte(index)), 0xff)], rshift(crc, 8))
    end
    return bit.bnot(crc) == range(covered, CHECKSUM_BYTES):int()
end

local function has_checksum(type) return type == FRAMES or type >= HELLO and type <= INQUIRY end

-- A greeting or a reset states no length, and ends at the first checksum that is right.
local function length_by_checksum(cursor, length)
    for _ = 0, MOST_EXTENSIONS do
        if cursor.at + length + CHECKSUM_BYTES > cursor.tvb:len() then break end
        local whole = cursor:peek(length + CHECKSUM_BYTES)
        if checksum_is_right(whole) then return whole:len() end
        length = length + 4 + cursor:peek(2, length + 2):uint()
        if length > BASE_PACKET_BYTES then break end
    end
    return cursor:left()
end

local FIXED_BYTES = { [0x50] = 63, [0x51] = 63, [0x52] = 908, [0x54] = 63 }

-- Returns the type without flags, and the length. With offload, a datagram holds a run of packets.
local function measure(cursor)
    local type = cursor:peek(1):uint()
    local family = bit.band(type, 0xf8)
    if family == FRAMES then return family, cursor:peek(2, 16):uint() end
    if family == ENCRYPTED then return family, cursor:peek(2, 2):uint() end
    if type == LINK_STATE then return type, 12 + 28 * cursor:peek(1, 1):uint() end
    if not has_checksum(type) then return type, FIXED_BYTES[type] or cursor:left() end
    local least = type == RESET and RESET_BYTES or
                      LEAST_GREETING_BYTES + 16 * cursor:peek(1, 3):uint()
    return type, length_by_checksum(cursor, least - CHECKSUM_BYTES)
end

local function begin(datagram, protocol, fields, bytes)
    local cursor = datagram:split(bytes)
    cursor:peek(1)
    cursor.fields = fields
    local captured = cursor:peek(math.min(bytes, cursor.tvb:len() - cursor.at))
    cursor.tree = cursor.tree:add(protocol, captured)
    return cursor
end

local function packet(datagram, words)
    local type, length = measure(datagram)
    local cursor = begin(datagram, sleet, FIELDS, length)
    local start = cursor.at
    words[#words + 1] = PACKETS[type] or string.format("Type 0x%02x", type)
    cursor.tree:append_text(", " .. words[#words])
    cursor.tree:add(FIELDS.type.handle, cursor:peek(1), type)
    if type == FRAMES or type == ENCRYPTED then
        cursor:show("urgency")
        cursor:show("backlog")
    end
    cursor:split(1)
    local body = cursor:split(cursor:left() - (has_checksum(type) and CHECKSUM_BYTES or 0))
    -- Damage is the likeliest cause of a malformed packet, so it is looked for first.
    if has_checksum(type) and sleet.prefs.check_crc and cursor.limit <= cursor.tvb:len() and
        not checksum_is_right(cursor.tvb(start, length)) then
        cursor.tree:add_proto_expert_info(BAD_CHECKSUM)
        words[#words] = "[Wrong CRC] " .. words[#words]
    end
    if BODIES[type] then BODIES[type](body, words) end
    body:take_rest("rest")
    if has_checksum(type) then cursor:take("checksum") end
end

local function routing_header(datagram, words)
    local cursor = begin(datagram, srou, SROU_FIELDS, datagram:peek(1, 1):uint())
    cursor:take_each("magic length flow_id_length")
    local width = ({ 6, 18 })[cursor:take("family")] or error(MALFORMED)
    cursor:show("retraced")
    cursor:take_each("report_after key_id token")
    cursor:take_address("source", width)
    cursor:take_each("segment_type list_length")
    local last = cursor:take("last_entry")
    local left = cursor:take("segments_left")
    if left > last then error(MALFORMED) end
    local route = {}
    for index = 0, last do
        local text = cursor:take_address("segment", width)
        table.insert(route, 1, text)
        if index == left then cursor.tree:add(SROU_FIELDS.next.handle, text):set_generated() end
    end
    cursor:take_rest("options")
    cursor.tree:append_text(", " .. table.concat(route, " > "))
    if #words == 0 then words[1] = string.format("Segment %d of %d", last - left + 1, last + 1) end
end

---- Datagrams ----

-- Returns the fault or nil, and then what `action` returned.
local function with_cursor(tvb, tree, action)
    local cursor = { tvb = tvb, at = 0, limit = tvb:reported_len(), tree = tree }
    local finished, result = pcall(action, setmetatable(cursor, Cursor))
    if finished then return nil, result end
    if not rawequal(result, MALFORMED) and not rawequal(result, CUT) then error(result, 0) end
    return result
end

local function dissect(tvb, pinfo, tree)
    local words = {}
    local fault = with_cursor(tvb, tree, function(cursor)
        repeat
            if cursor:peek(1):uint() == 0 then routing_header(cursor, words) end
            packet(cursor, words)
        until cursor:left() == 0
    end)
    if fault then
        tree:add(sleet):add_proto_expert_info(fault)
        words[#words + 1] = rawequal(fault, CUT) and "[Cut short]" or "[Malformed]"
    end
    pinfo.cols.protocol = "Sleet"
    pinfo.cols.info = table.concat(words, ", ")
    return tvb:len()
end

local function looks_routed(cursor)
    local width = ({ 6, 18 })[cursor:peek(1, 3):uint()]
    local length = cursor:peek(1, 1):uint()
    return width and cursor:peek(1, 2):uint() == 17 and length < cursor:left() and
               cursor:peek(1, 21 + width):uint() == cursor:peek(1, 3):uint() and
               cursor:peek(1, 22 + width):uint() == length - 21 - width
end

-- A packet fills its datagram, or another of its connection follows. Where the capture ends before
-- that one, only a run of full packets is believed.
local function lengths_fit(cursor, type, length)
    if length < LEAST_FRAMES_BYTES or length > math.min(cursor:left(), MAX_PACKET_BYTES) or
        cursor:peek(1, 1):uint() >= MAX_PATHS then
        return false
    end
    if length == cursor:left() then return true end
    if cursor.tvb:len() < length + 16 then return length >= BASE_PACKET_BYTES end
    return bit.band(cursor:peek(1, length):uint(), 0xf8) == type and
               cursor:peek(8, length + 8):raw() == cursor:peek(8, 8):raw()
end

-- Returns "sure", "likely" where there is no checksum to go by, or false.
local function recognize(cursor)
    local type, length = measure(cursor)
    if type == 0 then return looks_routed(cursor) and "sure" end
    if has_checksum(type) and sleet.prefs.check_crc and length <= cursor.tvb:len() then
        return length >= RESET_BYTES and checksum_is_right(cursor:peek(length)) and "sure"
    end
    if type == FRAMES or type == ENCRYPTED then
        return lengths_fit(cursor, type, length) and "likely"
    end
    if type == RESET then return length == RESET_BYTES and "likely" end
    return has_checksum(type) and length >= LEAST_GREETING_BYTES and
               cursor:peek(1, 1):uint() == 1 and REFUSALS[cursor:peek(1, 2):uint()] and
               cursor:peek(1, 3):uint() <= 4 and "likely"
end

sleet:register_heuristic("udp", function(tvb, pinfo, tree)
    local _, verdict = with_cursor(tvb, nil, recognize)
    if not verdict then return false end
    -- Damaged packets between the same two ports are then shown too.
    if verdict == "sure" then pinfo.conversation = sleet end
    dissect(tvb, pinfo, tree)
    return true
end)
sleet.dissector = dissect
DissectorTable.get("udp.port"):add_for_decode_as(sleet)
