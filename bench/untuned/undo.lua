local remove = table.remove
local pieces, upkeep = { "grass", "road", "house", "shop", "park" }, { road = 1, house = 4, shop = 9, park = 2 }
local plots, past, future, total = {}, {}, {}, 0

local function put(plot, piece) plots[plot] = piece ~= "grass" and piece or nil end
local function click(luck)
  local action = luck % 11
  if action < 3 then
    local edit = remove(past)
    if edit then put(edit.plot, edit.old); future[#future + 1] = edit end
  elseif action < 5 then
    local edit = remove(future)
    if edit then put(edit.plot, edit.new); past[#past + 1] = edit end
  else
    local plot, piece = luck % 12 .. "," .. luck % 13, pieces[luck % 5 + 1]
    past[#past + 1] = { plot = plot, old = plots[plot] or "grass", new = piece }
    put(plot, piece)
    if #past > 32 then remove(past, 1) end
    for i = #future, 1, -1 do future[i] = nil end
  end
end

for index = 1, 3000 do
  for n = 1, 200 do click((index * 200 + n) * 48271 % 65537) end
  for _, piece in pairs(plots) do total = total + upkeep[piece] end
  total = (total + #past) % 1000000007
end
print(string.format("%d", total))
