-- The frontier's keys. finished.lua, state.lua and operations.lua follow this file, as one script.
--
--   entries     hash    id -> an entry that is not finished, as JSON
--   finished, contexts  hashes; see finished.lua
--   hosts       hash    host -> its leases and turns, as JSON; only its place while it is idle
--   queue:HOST  sorted  the host's waiting entries, best first
--   ready       sorted  the hosts that may be leased from, by their best priority over site visits
--   resting     sorted  host -> when it may be leased from again
--   leased      sorted  id -> when the lease expires
--   done        sorted  id -> the time of its row, for what format 1 finished, until that is packed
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

-- A full server refuses a script's first write if that could take memory, and none after it. What
-- drains the frontier must go on, so a write that takes nothing comes first.
local is_full = type(redis.pcall("HSETNX", KEYS[1] .. "about", "format", call.format)) == "table"
if is_full then run("HDEL", "about", "nothing") end
