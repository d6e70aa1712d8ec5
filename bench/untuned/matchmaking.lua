local floor, abs, sort = math.floor, math.abs, table.sort

local function odds(gap) return 1 / (1 + 10 ^ (-gap / 400)) end
local function stronger(a, b) return a.rating * 1000 + a.id > b.rating * 1000 + b.id end
local function play(a, b, luck)
  local change = floor((a.games < 30 and 40 or 20) * ((luck < odds(a.skill - b.skill) and 1 or 0) - odds(a.rating - b.rating)) + 0.5)
  a.rating, a.games, b.rating, b.games = a.rating + change, a.games + 1, b.rating - change, b.games + 1
end

local regions, players, total = { "europe", "asia", "america" }, {}, 0
for id = 1, 120 do players[id] = { id = id, region = regions[id % 3 + 1], skill = 1000 + id * 379 % 1000, rating = 1500, games = 0 } end
for index = 1, 3000 do
  local queues, count = {}, 0
  for i = 1, #players do
    local player = players[i]
    local queue = queues[player.region]
    if not queue then queue = {}; queues[player.region] = queue end
    queue[#queue + 1] = player
  end
  for _, queue in pairs(queues) do
    sort(queue, stronger)
    for n = 1, #queue, 2 do
      local a, b = queue[n], queue[n + 1]
      play(a, b, ((index * 120 + a.id) * 48271 % 65537) / 65537)
      players[count + 1], players[count + 2], count = a, b, count + 2
    end
  end
  for i = 1, #players do total = total + abs(players[i].rating - players[i].skill) end
  total = total % 1000000007
end
print(string.format("%d", total))
