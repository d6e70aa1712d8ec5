local sqrt = math.sqrt

local function distance(from, to)
  local x, y, z = from.x - to.x, from.y - to.y, from.z - to.z
  return sqrt(x * x + y * y + z * z)
end

local units, total = {}, 0
for n = 1, 200 do units[n] = {id = n, place = {x = n * 0.37, y = n * 1.13, z = 2.5}} end
for index = 1, 8000 do
  local tower = {x = index % 50, y = 40.5, z = 1}
  local nearest, least = nil, math.huge
  for n = 1, #units do
    local away = distance(units[n].place, tower)
    if away < least then nearest, least = units[n], away end
  end
  total = total + nearest.id
  for n = 1, #units do
    if distance(units[n].place, tower) < 30 then total = total + 1 end
  end
end
print(string.format("%d", total))
