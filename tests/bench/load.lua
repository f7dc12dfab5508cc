-- wrk's script. Arguments: the kind of load, the body's file, and a tag that no earlier run used.
-- In the body, NAME stands for the graph's name.
local count = 0

function init(arguments)
   local kind, tag = arguments[1], arguments[3]
   local head, tail = io.open(arguments[2]):read("*a"):match("^(.*)NAME(.*)$")
   local function estimate(name)
      return wrk.format("POST", "/estimate", nil, head .. name .. tail)
   end
   local function new_graph()
      count = count + 1
      return estimate(tag .. "_" .. count)
   end
   local repeated = estimate("jet_tagger")
   local others = {wrk.format("POST", "/estimate", nil, head), wrk.format("GET", "/reports?limit=10"),
                   wrk.format("GET", "/metrics"), wrk.format("GET", "/reports/none")}
   local turn = 0
   local kinds = {
      repeated = function() return repeated end,
      new = new_graph,
      mixed = function()
         turn = turn + 1
         local place = turn % 100
         return place < 20 and new_graph() or others[place - 19] or repeated
      end,
   }
   next_request = kinds[kind]
end

function request()
   return next_request()
end

function done(summary, latency)
   local errors = summary.errors
   print(string.format('{"requests": %d, "us": %d, "p99_us": %d, "refused": %d, "lost": %d}',
                       summary.requests, summary.duration, latency:percentile(99), errors.status,
                       errors.connect + errors.read + errors.write + errors.timeout))
end
