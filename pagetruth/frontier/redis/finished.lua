-- Finished entries, stored compactly because they are kept for ever.
--
-- `finished` is a table of buckets that grows by linear hashing. A bucket is a string of records:
-- a key, the length of the rest, the key of a context, place, time, flags, and the URL as far as it
-- differs from the context's. A context holds all that the links of one page have in common.

local KEY_BYTES, CONTEXT_BYTES = 8, 7
local RECORDS_PER_BUCKET = 24
local HEAD = ">c8I2"
local FIELDS = ">c7I5I4BB"
local SHARED = {
  "parent", "base", "site", "seed", "viewport", "depth", "priority", "steps_left", "pages_per_site",
  "viewports", "scheme_guessed", "trusts_loopback", "rules", "columns", "stale_before", "failures",
  "crashes", "leftover", "writer", "result", "states", "action", "is_firm",
}
local USUAL_RESULTS = { "fit", "unfit", "unscored", fit = 1, unfit = 2, unscored = 3 }

local buckets = tonumber(run("HGET", "about", "buckets") or 1)

local function digest(text, bytes)
  local hex = redis.sha1hex(text)
  local high, low = tonumber(hex:sub(1, 8), 16), tonumber(hex:sub(9, 16), 16)
  return struct.pack(">I4I4", high, low):sub(1, bytes)
end

-- Common URL characters take six bits. Any other takes the escape code and two more.
local USUAL, ESCAPE = "abcdefghijklmnopqrstuvwxyz0123456789/-_.?=&%+,:ABCDEFGHILMNPRST", 63

local function squeeze(text)
  local codes, bytes = {}, {}
  for character in text:gmatch(".") do
    local place, byte = USUAL:find(character, 1, true), character:byte()
    for _, code in ipairs(place and { place - 1 } or { ESCAPE, math.floor(byte / 64), byte % 64 }) do
      codes[#codes + 1] = code
    end
  end
  for at = 1, #codes, 4 do
    local number = 0
    for n = at, at + 3 do number = number * 64 + (codes[n] or ESCAPE) end
    bytes[#bytes + 1] = struct.pack(">I3", number)
  end
  return table.concat(bytes)
end

local function unsqueeze(bytes)
  local codes, characters, at = {}, {}, 1
  for start = 1, #bytes, 3 do
    local number = struct.unpack(">I3", bytes, start)
    for n = 3, 0, -1 do codes[#codes + 1] = math.floor(number / 64 ^ n) % 64 end
  end
  while codes[at] and not (codes[at] == ESCAPE and (codes[at + 1] or ESCAPE) == ESCAPE) do
    local is_usual = codes[at] ~= ESCAPE
    characters[#characters + 1] = is_usual and USUAL:sub(codes[at] + 1, codes[at] + 1)
      or string.char(codes[at + 1] * 64 + codes[at + 2])
    at = at + (is_usual and 1 or 3)
  end
  return table.concat(characters)
end

local function span_of(count)
  local span = 1
  while span < count do span = span * 2 end
  return span
end

local function bucket_of(key)
  local span = span_of(buckets)
  local number = struct.unpack(">I4", key) % span
  return number < buckets and number or number - span / 2
end

local function records_in(number)
  local bucket, at = run("HGET", "finished", number) or "", 1
  return function()
    if at > #bucket then return end
    local start, _, length, rest_at = at, struct.unpack(HEAD, bucket, at)
    at = rest_at + length
    return bucket:sub(start, at - 1)
  end
end

-- Returns the record (or nil), its key, its bucket's number, and the bucket without it.
local function find(id)
  local key = digest(id, KEY_BYTES)
  local number = bucket_of(key)
  local bucket = run("HGET", "finished", number) or ""
  local start = bucket:find(key, 1, true)
  if not start then return nil, key, number, bucket end
  local _, length, at = struct.unpack(HEAD, bucket, start)
  return bucket:sub(start, at + length - 1), key, number, bucket:sub(1, start - 1) .. bucket:sub(at + length)
end

-- Records only ever move to a later bucket, so a scan that goes upwards misses none.
local function split_next_bucket()
  local new = buckets
  buckets = new + 1
  run("HSET", "about", "buckets", buckets)
  local old = new - span_of(buckets) / 2
  local parts = { [old] = {}, [new] = {} }
  for record in records_in(old) do table.insert(parts[bucket_of(record)], record) end
  run("HSET", "finished", old, table.concat(parts[old]), new, table.concat(parts[new]))
end

local function pack_finished(id, entry)
  local origin, host = entry.url:match("^(%a+://([^/]+))")
  local own = setmetatable({
    base = not entry.parent and (entry.url == origin .. "/" and "https://" or origin .. "/"),
    site = entry.site ~= host and entry.site,
    result = not USUAL_RESULTS[entry.result] and entry.result,
  }, { __index = entry })
  local values = {}
  for n, name in ipairs(SHARED) do values[n] = own[name] or false end
  local context = cmsgpack.pack(values)
  local context_key = digest(context, CONTEXT_BYTES)
  run("HSETNX", "contexts", context_key, context)

  local base, same = own.base or entry.parent, 0
  while same < math.min(#base, 255) and base:byte(same + 1) == entry.url:byte(same + 1) do
    same = same + 1
  end
  local flags = (USUAL_RESULTS[entry.result] or 0) * 2 + (entry.has_links and 1 or 0)
  local rest = struct.pack(FIELDS, context_key, tonumber(entry.place, 16), math.floor(entry.dated), flags, same)
    .. squeeze(entry.url:sub(same + 1))
  local _, key, number, others = find(id)
  run("HSET", "finished", number, others .. struct.pack(HEAD, key, #rest) .. rest)
  if tonumber(run("HGET", "totals", "done") or 0) > buckets * RECORDS_PER_BUCKET then
    split_next_bucket()
  end
end

local function unpack_finished(record)
  local context_key, place, dated, flags, same, at = struct.unpack(FIELDS, record, KEY_BYTES + 3)
  local context = run("HGET", "contexts", context_key)
  local entry = {}
  for n, value in ipairs(cmsgpack.unpack(context)) do entry[SHARED[n]] = value or nil end
  entry.url = (entry.base or entry.parent):sub(1, same) .. unsqueeze(record:sub(at))
  entry.host = entry.url:match("^%a+://([^/]+)")
  entry.site, entry.base = entry.site or entry.host, nil
  entry.state, entry.place, entry.dated = "done", string.format("%012x", place), dated
  entry.has_links, entry.result = flags % 2 == 1, entry.result or USUAL_RESULTS[math.floor(flags / 2)]
  return entry
end

local function drop_finished(id)
  local record, _, number, others = find(id)
  if record then run("HSET", "finished", number, others) end
end
