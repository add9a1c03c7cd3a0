// Wine 8.0 refuses the socket option for keep-alive probes, and with it every connection that Node's `fetch` makes.
require("node:net").Socket.prototype.setKeepAlive = function () {
  return this;
};
