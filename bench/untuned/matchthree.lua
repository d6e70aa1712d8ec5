local function gem(luck) return (luck * luck % 65521) % 5 + 1 end
local function at(board, x, y)
  local column = board[x]
  return column and column[y]
end
local function centre(board, x, y, dx, dy, colour)
  return at(board, x, y) == colour and at(board, x - dx, y - dy) == colour and at(board, x + dx, y + dy) == colour
end
local function matched(board, x, y)
  local colour = board[x][y]
  for d = -1, 1 do
    if centre(board, x + d, y, 1, 0, colour) or centre(board, x, y + d, 0, 1, colour) then return true end
  end
  return false
end

local board, spare, seed, score = {}, {}, 1, 0
for x = 1, 8 do
  board[x], spare[x] = {}, {}
  for y = 1, 8 do board[x][y] = gem(x * 7919 + y * 977) end
end
for move = 1, 5000 do
  if move > 1 then
    local column, row = board[move % 8 + 1], seed % 7 + 1
    column[row], column[row + 1] = column[row + 1], column[row]
  end
  local chain = 0
  repeat
    seed, chain = seed * 48271 % 1000003, chain + 1
    local cleared = 0
    for x = 1, 8 do
      local column, out, count = board[x], spare[x], 0
      for y = 1, 8 do
        if not matched(board, x, y) then count = count + 1; out[count] = column[y] end
      end
      for y = count + 1, 8 do out[y] = gem(seed + x * 7919 + y * 977) end
      cleared = cleared + 8 - count
    end
    board, spare, score = spare, board, score + cleared * chain * 10
  until cleared == 0
end
print(string.format("%d", score))
