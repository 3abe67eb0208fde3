-- Queuing links within their caps, and storing reserves. reserve.py decides which links to queue.

local function spent(cap_name)
  return tonumber(run("HGET", "followed", cap_name) or 0)
end

local function is_claimed(id)
  return run("HEXISTS", "redirects", id) == 1
end

local function spend_from_caps(link, parent)
  local caps = link.own_caps
  if not link.action then caps[link.cap] = parent.pages_per_site end
  for name, cap in pairs(caps) do
    if spent(name) >= cap then return false end
  end
  for name in pairs(caps) do run("HINCRBY", "followed", name, 1) end
  return true
end

local all_viewports

-- `link.suffix` is the part of an id that names the profile.
local function at_any_viewport(look_up, link)
  all_viewports = all_viewports or run("SMEMBERS", "viewports")
  local found = {}
  for _, viewport in ipairs(all_viewports) do
    local id = link.page .. "-" .. viewport .. (link.suffix or "")
    found[id] = look_up(id) or nil
  end
  return found
end

-- Returns true if the link is left out only because it would spend from `pages_per_site`.
local function offer_link(parent_id, parent, link, priority, may_spend)
  if next(at_any_viewport(is_claimed, link)) then return false end
  local known, skipped = at_any_viewport(entry_of, link), {}
  for id, entry in pairs(known) do
    if link.is_firm and entry.depth > 0 and (entry.state == "waiting" or acts(entry)) then
      entry.action, entry.is_firm = link.action, true
      save(id, entry)
    elseif acts(entry) then
      if entry.is_firm then return false end
      skipped[id] = entry
    end
  end
  if link.action and next(known) then return false end
  if next(skipped) or not next(known) then
    if not (may_spend or link.action) then return true end
    if not spend_from_caps(link, parent) then return false end
  end
  for id, entry in pairs(skipped) do
    entry.action = ""
    move(id, entry, "waiting")
  end
  for viewport in string.gmatch(parent.viewports, "[^,]+") do
    offer(link.page .. "-" .. viewport .. (link.suffix or ""), {
      url = link.url,
      scheme_guessed = link.scheme_guessed,
      host = link.host,
      site = link.site,
      viewport = viewport,
      depth = parent.depth + 1,
      parent = parent.url,
      seed = parent.seed or string.match(parent_id, "^%x+"),
      priority = priority,
      steps_left = parent.steps_left - 1,
      pages_per_site = parent.pages_per_site,
      viewports = parent.viewports,
      rules = parent.rules,
      columns = parent.columns,
      states = parent.states,
      action = link.action or "",
      is_firm = link.is_firm,
      trusts_loopback = parent.trusts_loopback and link.host == parent.host or nil,
    })
  end
  return false
end

local function has_reserve(site)
  return run("HEXISTS", "reserves", site) == 1
end

-- Queues the links in ARGV[2] that cost nothing. Returns the entry and a digit for each link, 1 if
-- it is new, unless the page means nothing to any reserve.
local function sift_links(id, entry, score)
  local digits, matters = {}, has_reserve(entry.site)
  for n, link in ipairs(entry.steps_left > 0 and cjson.decode(ARGV[2]) or {}) do
    digits[n] = offer_link(id, entry, link, score, false) and 1 or 0
    matters = matters or spent(link.cap) < entry.pages_per_site or has_reserve(link.site)
  end
  return matters and { cjson.encode(entry), table.concat(digits) }
end

-- `ending` is the entry whose lease is about to end, if any. It no longer counts.
local function open_entries(name, ending)
  local host = host_named(name)
  local own = ending and ending.host == name and 1 or 0
  return run("ZCARD", "queue:" .. name) + (host and host.leased or 0) - own
end

local function waits_in_vain(site, ending)
  local reserve = read("reserves", site)
  if not (reserve and reserve.hosts[1]) then return false end
  for _, name in ipairs(reserve.hosts) do
    if open_entries(name, ending) > 0 then return false end
  end
  return true
end
