local sqrt, abs, floor, count, link = math.sqrt, math.abs, math.floor, 24, 0.5

-- Each link's tug is found from the places before this round, and serves the knots at both of its ends.
local function relax(knots)
  local a, tx, ty, tz = knots[1], 0, 0, 0
  for n = 1, count - 1 do
    local b = knots[n + 1]
    local x, y, z = a.x, a.y, a.z
    local dx, dy, dz = b.x - x, b.y - y, b.z - z
    local scale = 0.4 * (1 - link / sqrt(dx * dx + dy * dy + dz * dz))
    dx, dy, dz = dx * scale, dy * scale, dz * scale
    if n > 1 then a.x, a.y, a.z = x - tx + dx, y - ty + dy, z - tz + dz end
    a, tx, ty, tz = b, dx, dy, dz
  end
end

local knots, total = {}, 0
for n = 1, count do knots[n] = { x = n * 0.45, y = 10.0, z = 0.0, px = n * 0.45, py = 10.0, pz = 0.0 } end
for index = 1, 12000 do
  local wind = (abs(index % 200 - 100) - 50) * 0.00002
  for n = 2, count - 1 do
    local knot = knots[n]
    local x, y, z = knot.x, knot.y, knot.z
    knot.x, knot.y, knot.z = x + (x - knot.px) * 0.95, y + (y - knot.py) * 0.95 - 0.003, z + (z - knot.pz) * 0.95 + wind
    knot.px, knot.py, knot.pz = x, y, z
  end
  for _ = 1, 4 do relax(knots) end
  total = total + floor(knots[12].y * 100) + floor(abs(knots[12].z) * 100)
end
print(string.format("%d", total))
