-- State changes of entries and hosts, which keep the keys consistent.

local LISTED_PRIORITY = 1
local PLACE_DIGITS = 12

local function read(key, name)
  local text = run("HGET", key, name)
  return text and cjson.decode(text)
end

-- Members with equal scores sort by name, so a counter in front keeps them in order of arrival.
local function next_place()
  return string.format("%012x", run("HINCRBY", "about", "places", 1))
end

local function first_of(key)
  local found = run("ZRANGE", key, 0, 0, "WITHSCORES")
  if found[1] then return string.sub(found[1], PLACE_DIGITS + 1), -found[2] end
end

local function entry_of(id)
  local entry = read("entries", id)
  if entry then return entry end
  local record = find(id)
  return record and unpack_finished(record)
end

local function is_known(id)
  return run("HEXISTS", "entries", id) == 1 or find(id) ~= nil
end

local function host_named(name)
  local host = read("hosts", name)
  if type(host) ~= "number" then return host end
  return { name = name, place = string.format("%012x", host), leased = 0, next_visit = 0 }
end

local function host_of(entry)
  local host = host_named(entry.host)
    or { name = entry.host, place = next_place(), leased = 0, next_visit = 0 }
  host.site = entry.site
  return host
end

local function save_host(host)
  run("HSET", "hosts", host.name, cjson.encode(host))
  if host.rests_until then return end
  local _, priority = first_of("queue:" .. host.name)
  if priority then
    local rank = priority / (1 + (run("HGET", "visits", host.site) or 0))
    run("ZADD", "ready", -rank, host.place .. host.name)
  else
    run("ZREM", "ready", host.place .. host.name)
    if host.leased == 0 and host.next_visit <= now and not host.visitor then
      run("HSET", "hosts", host.name, tonumber(host.place, 16))
    end
  end
end

local function rest_until(host, time)
  if not host.rests_until then run("ZREM", "ready", host.place .. host.name) end
  host.rests_until = time
  run("ZADD", "resting", time, host.name)
end

local function keep_away(host, time)
  host.next_visit = math.max(host.next_visit, time)
  rest_until(host, math.max(host.rests_until or 0, time))
end

local function save(id, entry)
  if entry.state ~= "done" then return run("HSET", "entries", id, cjson.encode(entry)) end
  run("HDEL", "entries", id)
  run("ZREM", "done", id)
  pack_finished(id, entry)
end

-- Every change of state goes through here. Without `state`, the entry is removed.
local function move(id, entry, state, host)
  host = host or host_of(entry)
  local old = entry.state
  if old == "waiting" then
    run("ZREM", "queue:" .. entry.host, entry.place .. id)
  elseif old == "leased" then
    run("ZREM", "leased", id)
    host.leased, entry.token = host.leased - 1, nil
  elseif old == "done" then
    run("ZREM", "done", id)
    run("SREM", "unfollowed", id)
    drop_finished(id)
    run("HINCRBY", "results", entry.result, -1)
  elseif old == "postponed" then
    run("SREM", "postponed", id)
  end

  if entry.priority > LISTED_PRIORITY then
    local is_open = state == "waiting" or state == "leased"
    run(is_open and "SADD" or "SREM", "urgent", id)
    if not is_open then entry.priority = LISTED_PRIORITY end
  end

  if state == "waiting" then
    run("ZADD", "queue:" .. entry.host, -entry.priority, entry.place .. id)
  elseif state == "leased" then
    run("ZADD", "leased", now + call.lease_seconds, id)
    host.leased = host.leased + 1
  elseif state == "done" then
    run("HINCRBY", "results", entry.result, 1)
  elseif state == "postponed" then
    run("SADD", "postponed", id)
  end

  entry.state = state
  if old then run("HINCRBY", "totals", old, -1) end
  if state then
    run("HINCRBY", "totals", state, 1)
    save(id, entry)
  else
    run("HDEL", "entries", id)
  end
  save_host(host)
end

local function acts(entry)
  return (entry.action or "") ~= ""
end

-- Inserts an entry, or merges it into the known one, keeping the larger depth and cap. A finished
-- page is requeued if more of its links can now be followed, or if other states are requested.
local function offer(id, new)
  local entry = entry_of(id)
  if not entry then
    new.place = next_place()
    return move(id, new, "waiting")
  end
  local has_more_steps = new.steps_left > entry.steps_left
  local has_new_rules = new.steps_left >= math.max(entry.steps_left, 1) and new.rules ~= entry.rules
  local has_new_columns = new.columns and new.columns ~= entry.columns
    and (new.depth == 0 or (not entry.columns and entry.depth > 0))
  local has_new_states = new.states and new.states ~= entry.states and (new.depth == 0 or entry.depth > 0)
  local reaches_further = has_more_steps or has_new_rules
    or (new.steps_left > 0 and new.pages_per_site > entry.pages_per_site)
  local gains_trust = new.trusts_loopback and not entry.trusts_loopback
  local priority = new.depth == 0 and math.max(entry.priority, new.priority) or entry.priority
  local moves_up = entry.state == "waiting" and priority > entry.priority
  local is_listed_now = new.depth == 0 and (acts(entry) or entry.result == "action_link")
  if not (reaches_further or has_new_columns or has_new_states or gains_trust or moves_up or is_listed_now) then
    return
  end

  if new.depth == 0 then entry.action = nil end
  if has_new_rules then entry.rules = new.rules end
  if has_new_columns then entry.columns = new.columns end
  if has_new_states then entry.states = new.states end
  if new.depth < entry.depth then entry.depth, entry.parent = new.depth, new.parent end
  if has_more_steps or new.pages_per_site > entry.pages_per_site then
    entry.pages_per_site = new.pages_per_site
  end
  entry.priority = priority
  entry.steps_left = math.max(entry.steps_left, new.steps_left)
  entry.trusts_loopback = entry.trusts_loopback or new.trusts_loopback
  if new.steps_left > 0 then entry.viewports = new.viewports end
  local is_due = entry.has_links and reaches_further or has_new_states
    or is_listed_now and entry.result == "action_link"
  if moves_up or (entry.state == "done" and is_due) then
    move(id, entry, "waiting")
  else
    save(id, entry)
  end
end
