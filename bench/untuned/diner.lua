-- A minimal FIFO message bus: one table per message, one handler per name.
local floor, remove = math.floor, table.remove
local queue, head, tail, on = {}, 1, 0, {}

local function emit(message) tail = tail + 1; queue[tail] = message end
local dishes = { { price = 4, effort = 1 }, { price = 9, effort = 3 }, { price = 15, effort = 5 } }
local function dish(luck) return dishes[luck % 5 < 2 and 1 or luck % 5 < 4 and 2 or 3] end

function on.Minute(now, diner)
  local luck = now * 48271 % 65537
  if now > 180000 then print(string.format("%d %d", diner.till, diner.lost))
  elseif luck % 7 < 4 then emit({ "Arrive", now, diner, { since = now, patience = luck % 17 + 6, dish = dish(luck) } })
  else emit({ "Cook", now, diner }) end
end
function on.Arrive(now, diner, guest)
  diner.line[#diner.line + 1] = guest
  emit({ "Cook", now, diner })
end
function on.Cook(now, diner)
  local line = diner.line
  for i = #line, 1, -1 do
    local guest = line[i]
    if now - guest.since > guest.patience then remove(line, i); diner.lost = diner.lost + 1 end
  end
  if diner.free <= now and line[1] then
    local served = remove(line, 1)
    diner.free = now + served.dish.effort
    emit({ "Serve", now, diner, served })
  else
    emit({ "Minute", now + 1, diner })
  end
end
function on.Serve(now, diner, guest)
  diner.till = diner.till + guest.dish.price + floor((guest.patience - (now - guest.since)) / 3)
  emit({ "Minute", now + 1, diner })
end

emit({ "Minute", 1, { line = {}, free = 0, till = 0, lost = 0 } })
while head <= tail do
  local message = queue[head]
  queue[head] = nil
  head = head + 1
  on[message[1]](message[2], message[3], message[4])
end
