local floor = math.floor
local days, seasons = { "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun" }, { "Spring", "Summer", "Autumn", "Winter" }
local shops = {
  { name = "Bakery", opens = 5, closes = 13, rest = 0 }, { name = "Smithy", opens = 9, closes = 17, rest = 6 },
  { name = "Clinic", opens = 8, closes = 15, rest = 5 }, { name = "Tavern", opens = 12, closes = 24, rest = 1 },
}

local function suffix(n) return floor(n / 10) == 1 and "th" or n % 10 == 1 and "st" or n % 10 == 2 and "nd" or n % 10 == 3 and "rd" or "th" end
local function signs(day, hour)
  local line = ""
  for i = 1, #shops do
    local shop = shops[i]
    if hour >= shop.opens and hour < shop.closes and shop.rest ~= day % 7 then line = line .. " [" .. shop.name .. "]" end
  end
  return line
end
local function banner(day, minute)
  local hour, date = floor(minute / 60), day % 28 + 1
  return string.format("%s, %d%s of %s %d %d:%02d %s%s", days[day % 7 + 1], date, suffix(date), seasons[floor(day / 28) % 4 + 1],
    floor(day / 112) + 1, (hour + 11) % 12 + 1, minute % 60, hour < 12 and "am" or "pm", signs(day, hour))
end

local banners, total = {}, 0
for day = 0, 2500 do
  for n = 1, 96 do
    local text = banner(day, (n - 1) * 15)
    banners[n], total = text, total + #text
  end
end
print(string.format("%s %d", banners[50], total))
