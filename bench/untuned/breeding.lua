local floor = math.floor

local function Horse(g)
  return {
    genes = g, speed = g[1] * 3 + g[2] * 2 + g[3] - g[4], stamina = g[4] * 2 + g[5] + g[6] - g[1],
    coat = g[7] < 3 and g[8] < 3 and "white" or g[7] > g[8] and "black" or "bay",
  }
end
local function luck(seed, n) return (seed + n * 7919) * (seed + n) % 65521 end
local function foal(mare, sire, seed)
  local genes, mother, father = { 0, 0, 0, 0, 0, 0, 0, 0 }, mare.genes, sire.genes
  for n = 1, 8 do
    local draw = luck(seed, n)
    genes[n] = draw % 23 == 0 and draw % 10 or draw % 2 == 0 and mother[n] or father[n]
  end
  return Horse(genes)
end
local function merit(horse, season) return (season % 40 < 20 and horse.speed or horse.stamina) + (horse.coat == "white" and 12 or 0) end
local function chosen(herd, draw, season)
  local a, b = herd[draw % 60 + 1], herd[floor(draw / 60) % 60 + 1]
  return merit(b, season) > merit(a, season) and b or a
end

local herd, spare, total = {}, {}, 0
for id = 1, 60 do
  local genes = {}
  for n = 1, 8 do genes[n] = luck(id * 131, n) % 10 end
  herd[id] = Horse(genes)
end
for index = 1, 2500 do
  for id = 1, 60 do
    local seed = (index * 60 + id) * 48271 % 65537
    local horse = foal(chosen(herd, luck(seed, 9), index), chosen(herd, luck(seed, 10), index), seed)
    spare[id], total = horse, total + horse.speed + horse.stamina + (horse.coat == "black" and 1 or 0)
  end
  herd, spare = spare, herd
end
print(string.format("%d", total))
