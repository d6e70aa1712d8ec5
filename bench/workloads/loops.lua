local function combo(hits, power)
  local sum = 0
  for hit = 1, hits do sum = sum + hit * power end
  return sum
end

local total = 0
for index = 1, 8000 do
  for n = 1, 200 do total = total + combo(n % 5 + 1, index) end
end
print(string.format("%d", total))
