local floor, min, byte = math.floor, math.min, string.byte
local wall = byte("#")
local level = {
  "########################",
  "#......................#",
  "#......................#",
  "#...####......###......#",
  "#.........##........####",
  "###....................#",
  "#......###.....##......#",
  "#...#..........##...#..#",
  "########################",
}

local function blocked(x, y)
  local top, bottom, left, right = level[floor(y) + 1], level[floor(y + 0.875) + 1], floor(x) + 1, floor(x + 0.75) + 1
  return byte(top, left) == wall or byte(top, right) == wall or byte(bottom, left) == wall or byte(bottom, right) == wall
end
local function move(body, jump)
  local x, y, vx = body.x, body.y, body.vx
  local vy = jump and body.grounded and -0.625 or min(0.75, body.vy + 0.0625)
  if blocked(x + vx, y) then body.vx = -vx else x = x + vx; body.x = x end
  if blocked(x, y + vy) then body.vy, body.grounded = 0, vy > 0 else body.y, body.vy, body.grounded = y + vy, vy, false end
end

local bodies, total = {}, 0
for n = 1, 20 do bodies[n] = { id = n, x = n + 1, y = 1, vx = (n % 5 + 2) / 32, vy = 0, grounded = false } end
for index = 1, 15000 do
  for i = 1, #bodies do
    local body = bodies[i]
    move(body, (index * 20 + body.id) * 48271 % 65537 % 9 == 0)
    if body.grounded then total = total + floor(body.x) end
  end
end
print(string.format("%d", total))
