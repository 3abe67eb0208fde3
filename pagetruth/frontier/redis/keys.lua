-- The frontier's keys. The other Lua files follow this one, as one script.
--
--   entries     hash    id -> an entry that is not finished, as JSON
--   finished, contexts  hashes; see finished.lua
--   hosts       hash    host -> its leases and turns, as JSON; only its place while it is idle
--   queue:HOST  sorted  the host's waiting entries, best first
--   ready       sorted  the hosts that may be leased from, by their best priority over site visits
--   resting     sorted  host -> when it may be leased from again
--   leased      sorted  id -> when the lease expires
--   done        sorted  id -> the time of its row, for format 1's finished entries, until packed
--   reserves    hash    site -> the links that are not queued yet; see reserve.py
--   postponed, unfollowed, urgent, viewports    sets
--   totals, results, visits, followed           hashes of counters
--   redirects, rules, workers, duties, about    hashes

local call = cjson.decode(ARGV[1])

local function run(command, key, ...)
  return redis.call(command, KEYS[1] .. key, ...)
end

local now = call.now
if not now then
  local time = redis.call("TIME")
  now = time[1] + time[2] / 1e6
end

-- Out of memory, Redis refuses only a script's first write, and only if it could allocate. Calls
-- that drain the frontier must still work, so they start with a write that allocates nothing.
local is_full = type(redis.pcall("HSETNX", KEYS[1] .. "about", "format", call.format)) == "table"
if is_full then run("HDEL", "about", "nothing") end
