-- Seats a batch of claimants while there is room and the drop is open, and puts those newly seated in line.
-- Lists come as lines of text. Returns nil if the seats are lost and must be rebuilt; otherwise a letter for each
-- claimant, the id of their entry, and the entries that were in line before it.
local seats, line, unfinished = KEYS[1], KEYS[2], KEYS[3]
local name, now, opens_at, closes_at, quantity = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local committed, claimants, rebuild, distrusted, winners = ARGV[6], ARGV[7], ARGV[8] == '1', ARGV[9] == '1', ARGV[10]
local KEPT_SECONDS, LONGEST_LINE = 600, 64

local function split(text)
  local list = {}
  for item in string.gmatch(text, '[^\n]+') do list[#list + 1] = item end
  return list
end

local function seat(list)
  for first = 1, #list, 4096 do redis.call('SADD', seats, unpack(list, first, math.min(first + 4095, #list))) end
end

if committed ~= '' then redis.call('XDEL', line, unpack(split(committed))) end
local ahead = {}
for index, entry in ipairs(redis.call('XRANGE', line, '-', '+')) do ahead[index] = {entry[1], entry[2][2]} end

if rebuild then
  -- Otherwise any seats are from another pod's rebuild, and may be newer than these winners.
  if distrusted then redis.call('UNLINK', seats) end
  -- The empty member keeps the key there when nobody has won, since a missing key never means zero.
  seat({''})
  seat(split(winners))
  for _, entry in ipairs(ahead) do seat(split(entry[2])) end
end

local letters, newcomers, entry = {}, {}, ''
if claimants ~= '' then
  local taken = redis.call('SCARD', seats) - 1
  if taken < 0 then return false end
  local admits = now >= opens_at and now < closes_at and #ahead < LONGEST_LINE
  local list = split(claimants)
  for index, seated in ipairs(redis.call('SMISMEMBER', seats, unpack(list))) do
    if seated == 1 then
      letters[index] = 's'
    elseif admits and taken + #newcomers < quantity then
      letters[index] = 'n'
      newcomers[#newcomers + 1] = list[index]
    else
      letters[index] = 'r'
    end
  end
  redis.call('EXPIRE', seats, KEPT_SECONDS)
end

if #newcomers > 0 then
  seat(newcomers)
  entry = redis.call('XADD', line, '*', 'claimants', table.concat(newcomers, '\n'))
  redis.call('SADD', unfinished, name)
  redis.call('EXPIRE', line, KEPT_SECONDS)
  redis.call('EXPIRE', unfinished, KEPT_SECONDS)
elseif #ahead == 0 then
  redis.call('SREM', unfinished, name)
end
return {table.concat(letters), entry, ahead}
