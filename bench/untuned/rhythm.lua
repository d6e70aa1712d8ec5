local abs, min, max, floor = math.abs, math.min, math.max, math.floor
local points = { perfect = 300, great = 200, good = 50 }

local function grade(note, lane, time)
  if lane ~= note.lane then return "miss" end
  local off = abs(time - note.time)
  return off <= 0.025 and "perfect" or off <= 0.06 and "great" or off <= 0.11 and "good" or "miss"
end
local function tapped(note, luck)
  return luck % 53 == 0 and note.lane + 1 or note.lane, note.time + (luck % 131 + luck % 127 - 128.5) * 0.001
end

local chart, total = {}, 0
for n = 1, 300 do chart[n] = { lane = (n * n + floor(n / 3)) % 4, time = n * 0.25 + (n % 3) * 0.04 } end
for index = 1, 4500 do
  local combo, best, gauge, score, perfect = 0, 0, 50, 0, 0
  for n = 1, 300 do
    local note = chart[n]
    local mark = grade(note, tapped(note, (index * 300 + n) * 48271 % 65537))
    if mark == "miss" then
      combo, gauge = 0, max(0, gauge - 8)
    else
      score = score + points[mark] * min(4, 1 + floor(combo / 10))
      combo, gauge = combo + 1, min(100, gauge + 1)
      if combo > best then best = combo end
      if mark == "perfect" then perfect = perfect + 1 end
    end
  end
  total = (total + score + best * 7 + gauge + perfect) % 1000000007
end
print(string.format("%d", total))
