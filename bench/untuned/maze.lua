local size, seed, total, options = 12, 1, 0, {}

for index = 1, 4500 do
  local start = index % (size * size)
  local depths, trail, top = { [start] = 0 }, { start }, 1
  seed = seed * 48271 % 2147483647
  while top > 0 do
    local cell, count = trail[top], 0
    local x = cell % size
    if x > 0 and not depths[cell - 1] then count = count + 1; options[count] = cell - 1 end
    if x < size - 1 and not depths[cell + 1] then count = count + 1; options[count] = cell + 1 end
    if cell >= size and not depths[cell - size] then count = count + 1; options[count] = cell - size end
    if cell + size < size * size and not depths[cell + size] then count = count + 1; options[count] = cell + size end
    if count == 0 then
      top = top - 1
    else
      local other = options[seed % count + 1]
      depths[other], trail[top + 1], top, seed = top, other, top + 1, seed * 48271 % 2147483647
    end
  end
  local sum, deepest = 0, 0
  for _, depth in pairs(depths) do
    sum = sum + depth
    if depth > deepest then deepest = depth end
  end
  total = (total + sum + deepest * 1000) % 1000000007
end
print(string.format("%d", total))
