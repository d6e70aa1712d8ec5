local function packed(crates, hold)
  local best = {}
  for n = 1, hold + 1 do best[n] = 0 end
  for i = 1, #crates do
    local tons, worth = crates[i].tons, crates[i].worth
    for n = hold + 1, tons + 1, -1 do
      local with = best[n - tons] + worth
      if with > best[n] then best[n] = with end
    end
  end
  return best[hold + 1]
end
local function offered(luck) return { tons = luck % 14 + 2, worth = luck % 97 + 10, banned = luck % 13 == 0 } end

local total = 0
for index = 1, 10000 do
  local crates = {}
  for n = 1, 20 do
    local crate = offered((index * 20 + n) * 48271 % 65537)
    if not crate.banned then crates[#crates + 1] = crate end
  end
  total = total + packed(crates, 50 + index % 30)
end
print(string.format("%d", total))
