local bag, prices, total = {}, {}, 0
for n = 1, 200 do bag[n] = "item" .. n * 7 % 60 end
for n = 0, 59 do prices["item" .. n] = n * 3 end
for _ = 1, 30000 do
  for n = 1, #bag do total = total + prices[bag[n]] end
end
print(string.format("%d", total))
