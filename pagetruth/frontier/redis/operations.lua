-- The operations that frontier.py calls. Each is atomic, and is documented in protocols.py.

local operations = {}
local MOST_AT_ONCE, BUCKETS_AT_ONCE = 500, 20

local function held(id, token)
  local entry = read("entries", id)
  return entry and entry.token == token and entry
end

local function overdue(key)
  return ipairs(run("ZRANGEBYSCORE", key, "-inf", now, "LIMIT", 0, MOST_AT_ONCE))
end

local function start_afresh(id, entry)
  entry.failures, entry.crashes = nil, nil
  move(id, entry, "waiting")
end

function operations.add(viewports, entries)
  run("SADD", "viewports", unpack(viewports))
  for _, pair in ipairs(entries) do
    if is_full and not is_known(pair[1]) then return redis.error_reply("OOM no room for a URL") end
    offer(pair[1], pair[2])
  end
end

function operations.keep_rules(key, text)
  run("HSET", "rules", key, text)
end

function operations.upgrade()
  run("HSET", "about", "format", call.format)
end

function operations.pack_earlier()
  local ids = run("ZRANGE", "done", 0, MOST_AT_ONCE - 1)
  for _, id in ipairs(ids) do save(id, entry_of(id)) end
  return #ids
end

function operations.entry(id)
  local entry = entry_of(id)
  if entry then entry.id = id end
  return entry and cjson.encode(entry)
end

-- Returns the next bucket to scan (or 0), and the entries older than `before` whose host has `text`.
function operations.scan_finished(first, before, text)
  local last, found = math.min(first + BUCKETS_AT_ONCE, buckets), {}
  for number = first, last - 1 do
    for record in records_in(number) do
      local entry = unpack_finished(record)
      if (not before or entry.dated < before) and entry.host:find(text, 1, true) then
        found[#found + 1] = cjson.encode(entry)
      end
    end
  end
  return { last < buckets and last or 0, found }
end

function operations.add_urgent(id, priority, stale_before)
  local entry = entry_of(id)
  entry.stale_before = math.max(entry.stale_before or 0, stale_before)
  entry.priority = priority
  if entry.state == "leased" then -- its holder may be dead
    run("SADD", "urgent", id)
    return save(id, entry)
  end
  if entry.state == "done" then start_afresh(id, entry) else move(id, entry, "waiting") end
end

function operations.lease(most, token, delay, pages_per_host, only_urgent, reaps, preferred)
  if reaps then
    for _, id in overdue("leased") do move(id, entry_of(id), "waiting") end
  end
  for _, name in overdue("resting") do
    local host = host_named(name)
    host.rests_until = nil
    run("ZREM", "resting", name)
    save_host(host)
  end

  if not is_full and run("EXISTS", "ready") == 0 then
    for _, id in ipairs(run("SRANDMEMBER", "unfollowed", most)) do move(id, entry_of(id), "waiting") end
  end

  local leases = {}
  while #leases < most do
    local name = first_of("ready")
    if not name then break end
    local host = host_named(name)
    if host.leased >= pages_per_host then
      run("ZREM", "ready", host.place .. name) -- until one of its leases ends
    else
      local id, priority = first_of("queue:" .. name)
      if priority <= LISTED_PRIORITY then
        if only_urgent then break end
        while preferred[1] do
          local other = host_named(table.remove(preferred, 1))
          local is_free = other and not other.rests_until and other.leased < pages_per_host
          local theirs = is_free and first_of("queue:" .. other.name)
          if theirs then
            host, id = other, theirs
            break
          end
        end
      end
      local entry = entry_of(id)
      entry.token = token .. "-" .. #leases
      run("HINCRBY", "visits", entry.site, 1)
      if delay > 0 and not acts(entry) then rest_until(host, now + delay) end
      move(id, entry, "leased", host)
      entry.id = id
      leases[#leases + 1] = cjson.encode(entry)
    end
  end
  return leases
end

function operations.renew(proofs)
  for _, proof in ipairs(proofs) do
    if held(proof[1], proof[2]) then run("ZADD", "leased", now + call.lease_seconds, proof[1]) end
  end
end

function operations.take_turn(name, site, token, delay)
  local host = host_of({ host = name, site = site })
  local wait = host.next_visit - now
  if host.visitor ~= token and (host.busy_until or 0) > now then
    wait = math.max(wait, math.min(host.busy_until - now, call.busy_poll))
  end
  if wait <= 0 and delay > 0 then
    host.visitor, host.busy_until = token, now + call.lease_seconds + delay
    rest_until(host, host.busy_until)
  end
  run("HSET", "hosts", name, cjson.encode(host))
  return tostring(math.max(wait, 0))
end

function operations.end_turn(name, token, delay)
  local host = host_named(name)
  if not host then return end
  if host.visitor == token then host.visitor, host.busy_until, host.rests_until = nil, nil, now end
  keep_away(host, math.max(host.next_visit, now + delay))
  save_host(host)
end

function operations.rest(name, pause)
  local host = host_named(name)
  if not host then return end
  keep_away(host, now + pause)
  save_host(host)
end

local function is_untried_link(entry)
  return entry.depth > 0 and entry.state == "waiting" and entry.action == ""
    and (entry.result or "") == "" and not entry.leftover
end

function operations.claim(id, target)
  local source, link = entry_of(id), entry_of(target)
  if not source then return false end
  if link then
    local is_listed = source.depth == 0 and source.state == "leased"
    if not (is_listed and link.host == source.host and is_untried_link(link)) then return false end
    move(target, link, nil)
  end
  run("HSETNX", "redirects", target, id)
  return run("HGET", "redirects", target) == id
end

-- `about` names the rules that filtered the links. If the entry has others, their key is returned.
-- If a reserve must be revised first, the lease goes on, and the answer is that of `sift_links`.
-- The next call has `about.revised_for`, and no links.
function operations.finish(id, token, about, score, result, dated)
  local entry = held(id, token)
  if not entry then return end
  if (entry.rules or "") ~= about.rules then return entry.rules or "" end
  local is_left = false
  if about.revised_for then
    local steps_left, pages_per_site = unpack(about.revised_for)
    local has_new_plan = entry.steps_left ~= steps_left or entry.pages_per_site ~= pages_per_site
    if has_new_plan or waits_in_vain(entry.site, entry) then return about.rules end
  elseif is_full then
    is_left = about.any and entry.steps_left > 0 or has_reserve(entry.site)
  else
    local sifted = sift_links(id, entry, score)
    if sifted then return sifted end
  end
  entry.has_links, entry.result, entry.dated = about.any, result, dated
  if USUAL_RESULTS[result] then entry.leftover, entry.writer = nil, nil end
  move(id, entry, "done")
  if is_left then run("SADD", "unfollowed", id) end -- it comes back when there is room
end

function operations.follow(id, about, score)
  local entry = entry_of(id)
  if not entry then return end
  if (entry.rules or "") ~= about.rules then return entry.rules or "" end
  entry.has_links = about.any
  save(id, entry)
  return sift_links(id, entry, score)
end

function operations.read_reserve(site, hosts, caps, proof)
  local text, ending = run("HGET", "reserves", site), proof and held(unpack(proof))
  local open, used = {}, {}
  for _, names in ipairs({ { hosts = hosts, caps = caps }, text and cjson.decode(text) or nil }) do
    for _, name in ipairs(names.hosts) do open[#open + 1] = { name, open_entries(name, ending) } end
    for _, name in ipairs(names.caps) do used[#used + 1] = { name, spent(name) } end
  end
  return { text or "", open, used }
end

function operations.write_reserve(site, before, after, picks, proof)
  if redis.sha1hex(run("HGET", "reserves", site) or "") ~= before then return end
  if after == "" then run("HDEL", "reserves", site) else run("HSET", "reserves", site, after) end
  for _, pick in ipairs(picks) do
    local parent_id, link, priority = unpack(pick)
    local parent = entry_of(parent_id)
    if parent then offer_link(parent_id, parent, link, priority, true) end
  end
  return waits_in_vain(site, proof and held(unpack(proof))) and 1 or 0
end

function operations.give_back(id, token, state)
  local entry = held(id, token)
  if not entry then return end
  local host = host_of(entry)
  if state == "postponed" then rest_until(host, math.max(host.next_visit, host.busy_until or 0)) end
  move(id, entry, state, host)
  return has_reserve(entry.site)
end

function operations.resume_postponed()
  local ids = run("SRANDMEMBER", "postponed", MOST_AT_ONCE)
  for _, id in ipairs(ids) do move(id, entry_of(id), "waiting") end
  return #ids
end

function operations.retry(id, token, counter, pause)
  local entry = held(id, token)
  if not entry then return end
  local host = host_of(entry)
  entry[counter] = (entry[counter] or 0) + 1
  keep_away(host, now + pause)
  move(id, entry, "waiting", host)
end

function operations.begin_storing(id, token, record_key)
  local entry = held(id, token)
  if not entry then return false end
  entry.leftover, entry.writer = record_key, token
  save(id, entry)
  run("ZADD", "leased", now + call.lease_seconds, id)
  return true
end

function operations.requeue(ids, stale_before)
  local count = 0
  for _, id in ipairs(ids) do
    local entry = entry_of(id)
    if entry and entry.state == "done" and (not stale_before or entry.dated < stale_before) then
      entry.stale_before = stale_before or entry.stale_before
      start_afresh(id, entry)
      count = count + 1
    end
  end
  return count
end

function operations.remove(ids, sites, targets)
  for _, id in ipairs(ids) do
    local entry = entry_of(id)
    if entry then move(id, entry, nil) end
  end
  for _, target in ipairs(targets) do run("HDEL", "redirects", target) end
  for _, site in ipairs(sites) do
    run("HDEL", "visits", site)
    run("HDEL", "followed", site)
  end
end

function operations.hold(duty, token, seconds)
  local holder = read("duties", duty)
  if holder and holder.token ~= token and holder.expires_at > now then return false end
  run("HSET", "duties", duty, cjson.encode({ token = token, expires_at = now + seconds }))
  return true
end

function operations.check_in(worker, seconds)
  run("HSET", "workers", worker.name, cjson.encode({ worker, now + seconds }))
end

function operations.workers()
  local living = {}
  for _, text in ipairs(run("HVALS", "workers")) do
    local worker, expires_at = unpack(cjson.decode(text))
    if expires_at > now then
      living[#living + 1] = cjson.encode(worker)
    else
      run("HDEL", "workers", worker.name)
    end
  end
  return living
end

function operations.counts()
  return run("HGETALL", "totals")
end

if run("HGET", "about", "identity") ~= call.identity then return redis.error_reply("EMPTIED data") end
return operations[call.operation](unpack(call.arguments))
