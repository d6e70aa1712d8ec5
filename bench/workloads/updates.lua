local units, total = {}, 0
for n = 1, 200 do units[n] = {id = n, hp = n, team = n % 4, armor = n % 7} end
for index = 1, 8000 do
  for n = 1, #units do
    local unit = units[n]
    unit.hp = (unit.hp + unit.armor + index) % 1000
  end
end
for n = 1, #units do total = total + units[n].hp end
print(string.format("%d", total))
