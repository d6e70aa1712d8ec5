local abs = math.abs
local ways = { { x = 1, y = 0 }, { x = 0, y = 1 }, { x = 1, y = 1 }, { x = 1, y = -1 } }

local function reach(board, x, y, dx, dy, side)
  for k = 1, 3 do
    local column = board[x + k * dx]
    if not column or column[y + k * dy] ~= side then return k - 1 end
  end
  return 3
end
local function longest(board, x, side)
  local y, most = #board[x] + 1, 0
  for i = 1, #ways do
    local dx, dy = ways[i].x, ways[i].y
    local size = 1 + reach(board, x, y, dx, dy, side) + reach(board, x, y, -dx, -dy, side)
    if size > most then most = size end
  end
  return most
end
local function worth(size) return size >= 4 and 1000 or size * size end
local function rating(board, x, side, rival) return worth(longest(board, x, side)) * 3 + worth(longest(board, x, rival)) * 2 - abs(x - 4) end

local seed, total = 1, 0
for _ = 1, 850 do
  local board, side, rival = { {}, {}, {}, {}, {}, {}, {} }, "red", "yellow"
  for _ = 1, 42 do
    seed = seed * 48271 % 2147483647
    local best, top
    for x = 1, 7 do
      if #board[x] < 6 then
        local score = (rating(board, x, side, rival) + seed % (x + 9)) * 8 + x
        if not top or score > top then best, top = x, score end
      end
    end
    total = (total * 31 + best) % 1000000007
    if longest(board, best, side) >= 4 then break end
    local column = board[best]
    column[#column + 1] = side
    side, rival = rival, side
  end
end
print(string.format("%d", total))
