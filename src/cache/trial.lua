-- Runs every command that tilbot uses, on keys that are gone again when it ends. A server that is too old, full or a
-- replica fails it, and so does a user who lacks one of them.
local hash, set, stream = KEYS[1], KEYS[2], KEYS[3]

redis.call('HSET', hash, 'field', 0)
redis.call('HINCRBY', hash, 'field', 1)
redis.call('HGET', hash, 'field')
redis.call('HMGET', hash, 'field')
redis.call('EXPIRE', hash, 60)
redis.call('UNLINK', hash)

redis.call('SADD', set, 'member')
redis.call('SCARD', set)
redis.call('SISMEMBER', set, 'member')
redis.call('SMISMEMBER', set, 'member')
redis.call('SMEMBERS', set)
redis.call('SREM', set, 'member')

redis.call('XADD', stream, '*', 'field', 0)
redis.call('XRANGE', stream, '-', '+')
redis.call('XLEN', stream)
redis.call('XDEL', stream, '1-1')
redis.call('DEL', stream)
