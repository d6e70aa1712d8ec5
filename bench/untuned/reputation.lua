local floor = math.floor

local function rank(points)
  return points < -300 and "hated" or points < -50 and "wary" or points <= 50 and "neutral" or points <= 300 and "liked" or "revered"
end
local function shifted(points, amount, share)
  points = points - floor(points / 50) + floor(amount * share / 100)
  return points < -500 and -500 or points > 500 and 500 or points
end
local function rankChanged(faction, new, deed)
  if new == "hated" and faction == "guard" and deed % 500 == 0 then print("bounty " .. deed) end
end

local ties = {
  crown = { crown = 100, guard = 60, thieves = -70, rebels = -100 }, guard = { guard = 100, crown = 40, thieves = -100 },
  thieves = { thieves = 100, guard = -80, traders = -50, rebels = 20 }, traders = { traders = 100, thieves = -40, mages = 25 },
  mages = { mages = 100, temple = -60 }, temple = { temple = 100, mages = -60, crown = 30, druids = -20 },
  rebels = { rebels = 100, crown = -100, guard = -50, druids = 35 }, druids = { druids = 100, traders = -30 },
}
local factions, standing, seed, total = {}, {}, 1, 0
for name in pairs(ties) do factions[#factions + 1], standing[name] = name, 0 end
table.sort(factions)
for index = 1, 320000 do
  seed = seed * 48271 % 2147483647
  local amount = seed % 161 - 80
  for name, share in pairs(ties[factions[seed % 8 + 1]]) do
    local old = standing[name]
    local points = shifted(old, amount, share)
    local new = rank(points)
    if new ~= rank(old) then rankChanged(name, new, index); total = total + 1000 end
    standing[name], total = points, total + points
  end
  total = total % 1000000007
end
print(string.format("%d", total))
