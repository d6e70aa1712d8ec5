local function around(cells, x, y)
  return cells[y - 1][x] + cells[y + 1][x] + cells[y][x - 1] + cells[y][x + 1]
end

local cells, total = {}, 0
for y = 1, 32 do
  cells[y] = {}
  for x = 1, 32 do cells[y][x] = x * y % 3 end
end
for index = 1, 3000 do
  for y = 2, 31 do
    for x = 2, 31 do
      if around(cells, x, y) == index % 6 then total = total + 1 end
    end
  end
end
print(string.format("%d", total))
