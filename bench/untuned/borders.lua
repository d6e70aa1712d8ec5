local abs = math.abs

local function pressure(nation, tile)
  local cities, q, r, cost, force = nation.cities, tile.q, tile.r, tile.cost, 0
  for i = 1, #cities do
    local city = cities[i]
    local dq, dr = city.q - q, city.r - r
    local left = city.culture - (abs(dq) + abs(dr) + abs(dq + dr)) / 2 * cost * 10
    if left > 0 then force = force + left end
  end
  return force
end

local tiles, nations, total = {}, {}, 0
for q = -5, 5 do
  for r = -5, 5 do
    if abs(q + r) <= 5 then tiles[#tiles + 1] = { q = q, r = r, cost = (q * q + r * 7) % 3 + 1, yield = (q * 5 + r * r) % 4 } end
  end
end
for id = 1, 4 do
  local cities = {}
  for n = 1, 3 do cities[n] = { q = (id * 5 + n * 2) % 9 - 4, r = (id * id + n * 4) % 7 - 3, culture = 30 + id * n } end
  nations[id] = { id = id, cities = cities }
end
for index = 1, 2200 do
  local incomes = { 0, 0, 0, 0 }
  for i = 1, #tiles do
    local tile, owner, most = tiles[i], nil, 0
    for id = 1, #nations do
      local force = pressure(nations[id], tile)
      if force > most then owner, most = id, force end
    end
    if owner then incomes[owner] = incomes[owner] + tile.yield end
  end
  for id = 1, #nations do
    for _, city in ipairs(nations[id].cities) do city.culture = 20 + (city.culture + incomes[id] + index) % 90 end
    total = (total * 31 + incomes[id]) % 1000000007
  end
end
print(string.format("%d", total))
