local sin, cos, sqrt, abs, max, pi = math.sin, math.cos, math.sqrt, math.abs, math.max, math.pi
local atan2, tau, dt = math.atan2 or math.atan, 2 * math.pi, 0.05

local function drive(kart, gate)
  local x, y, heading, speed, grip = kart.x, kart.y, kart.heading, kart.speed, kart.grip
  local dx, dy = gate.x - x, gate.y - y
  local off = (atan2(dy, dx) - heading + pi) % tau - pi
  heading = heading + (off < -grip and -grip or off > grip and grip or off)
  if abs(off) > 0.4 then speed = max(6, speed - 18 * dt) else speed = speed + (kart.power - speed * 0.3) * dt end
  if sqrt(dx * dx + dy * dy) < 12 then kart.passed = kart.passed + 1 end
  kart.x, kart.y, kart.heading, kart.speed = x + cos(heading) * speed * dt, y + sin(heading) * speed * dt, heading, speed
end

local gates, karts, total = {}, {}, 0
for n = 1, 14 do gates[n] = { x = cos(n * tau / 14) * (150 + n % 3 * 35), y = sin(n * tau / 14) * (90 + n % 4 * 20) } end
for n = 1, 12 do karts[n] = { x = 160 + n, y = -2 * n, heading = 1.5, speed = 0, passed = 0, power = 8 + n * 0.37, grip = 0.09 - n * 0.002 } end
for _ = 1, 60000 do
  for i = 1, #karts do
    local kart = karts[i]
    drive(kart, gates[kart.passed % 14 + 1])
  end
end
for i = 1, #karts do total = (total * 31 + karts[i].passed) % 1000000007 end
print(string.format("%d", total))
