local find, sub = string.find, string.sub
local banned = { "rrr", "orc", "nen", "die" }

local function coined(chain, seed)
  local text, tail = "", "^"
  for _ = 1, 9 do
    local options = chain[tail]
    tail = options[seed % #options + 1]
    if tail == "." then break end
    text, seed = text .. tail, seed * 48271 % 2147483647
  end
  return text
end
local function decent(name)
  if #name < 4 then return false end
  for i = 1, #banned do
    if find(name, banned[i], 1, true) then return false end
  end
  return true
end

local samples = "aldric berena cedric dorian elara fenwick galen helena isolde jorund kestrel lorena merrin norwen osric perrin rowena selwyn torin ulric"
local chain, total, first = {}, 0, nil
for sample in samples:gmatch("%S+") do
  local word = "^" .. sample .. "."
  for n = 1, #word - 1 do
    local letter = sub(word, n, n)
    chain[letter] = chain[letter] or {}
    table.insert(chain[letter], sub(word, n + 1, n + 1))
  end
end
for index = 1, 3000 do
  local seen, names = {}, {}
  for n = 1, 60 do
    local name = coined(chain, ((index * 60 + n) * 48271 % 2147483647) * 48271 % 2147483647)
    if decent(name) and not seen[name] then
      seen[name], names[#names + 1] = true, name
      total = total + #name + (sub(name, -1) == "a" and 10 or 0)
    end
  end
  first = names[1]
end
print(string.format("%s %d", first, total))
