-- Seats a batch of claimants while the drop is open and has room, and adds the newcomers to its
-- stream. Lists come as lines of text.
--
-- Returns nil if the seats are lost and must be restored. Otherwise it returns a letter for each
-- claimant (n: new seat, h: held one already, r: refused), the id of the newcomers' entry, and the
-- entries that were in the stream before it.
local seats = KEYS[1]
local stream = KEYS[2]
local unfinished = KEYS[3]

local queue_name = ARGV[1]
local now = tonumber(ARGV[2])
local opens_at = tonumber(ARGV[3])
local closes_at = tonumber(ARGV[4])
local quantity = tonumber(ARGV[5])
local committed = ARGV[6]
local claimants = ARGV[7]
-- 'keep', 'restore' or 'replace': see `SeatsMode`.
local seats_mode = ARGV[8]
local winners = ARGV[9]

local KEPT_SECONDS = 600
-- With this many entries uncommitted, nobody more is admitted.
local LONGEST_STREAM = 64
-- Lua can pass up to 8,000 values to a command.
local VALUES_PER_COMMAND = 4096

local function split(text)
  local list = {}
  for item in string.gmatch(text, '[^\n]+') do list[#list + 1] = item end
  return list
end

local function seat(list)
  for first = 1, #list, VALUES_PER_COMMAND do
    local last = math.min(first + VALUES_PER_COMMAND - 1, #list)
    redis.call('SADD', seats, unpack(list, first, last))
  end
end

if committed ~= '' then redis.call('XDEL', stream, unpack(split(committed))) end

-- Each entry as its id and its claimants.
local ahead = {}
for index, entry in ipairs(redis.call('XRANGE', stream, '-', '+')) do
  ahead[index] = {entry[1], entry[2][2]}
end

if seats_mode == 'replace' then redis.call('UNLINK', seats) end
if seats_mode ~= 'keep' then
  -- An empty member keeps the key there when nobody has won, so a missing key always means a loss.
  seat({''})
  seat(split(winners))
  for _, entry in ipairs(ahead) do seat(split(entry[2])) end
end

local letters = {}
local newcomers = {}
if claimants ~= '' then
  local taken = redis.call('SCARD', seats) - 1
  if taken < 0 then return false end
  local admits = now >= opens_at and now < closes_at and #ahead < LONGEST_STREAM
  local list = split(claimants)
  for index, has_seat in ipairs(redis.call('SMISMEMBER', seats, unpack(list))) do
    if has_seat == 1 then
      letters[index] = 'h'
    elseif admits and taken + #newcomers < quantity then
      letters[index] = 'n'
      newcomers[#newcomers + 1] = list[index]
    else
      letters[index] = 'r'
    end
  end
  redis.call('EXPIRE', seats, KEPT_SECONDS)
end

local own_entry = ''
if #newcomers > 0 then
  seat(newcomers)
  own_entry = redis.call('XADD', stream, '*', 'claimants', table.concat(newcomers, '\n'))
  redis.call('SADD', unfinished, queue_name)
  redis.call('EXPIRE', stream, KEPT_SECONDS)
  redis.call('EXPIRE', unfinished, KEPT_SECONDS)
elseif #ahead == 0 then
  redis.call('SREM', unfinished, queue_name)
end
return {table.concat(letters), own_entry, ahead}
