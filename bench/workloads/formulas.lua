local abs = math.abs

local x, total = 0.3, 0
for _ = 1, 3000 do
  total = 0
  for n = 1, 2000 do
    total = total + ((n * 0.37 + x) * (n * 0.11 - x) / (n + 0.5) + x * x * 0.25 - abs(n * 0.013 - 9.1))
  end
  x = total / 100000.5
end
print(string.format("%d", math.floor(total * 1000)))
