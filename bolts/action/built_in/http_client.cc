#include "bolts/action/built_in/http_client.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <unordered_map>

#include "topology/base/free_with.h"

namespace millrace {
namespace {

struct Transfer {
  std::unique_ptr<curl_slist, FreeWith<curl_slist_free_all>> headers;
  std::unique_ptr<CURL, FreeWith<curl_easy_cleanup>> handle{curl_easy_init()};
  std::array<char, CURL_ERROR_SIZE> error{};
  size_t longestReply = 0;
  HttpReply reply;
  HttpClient::Done done;
};

size_t receive(char* data, size_t /*one*/, size_t size, void* transfer) {
  auto& into = *static_cast<Transfer*>(transfer);
  into.reply.tooLong = into.reply.body.size() + size > into.longestReply;
  if (into.reply.tooLong) return 0;
  into.reply.body.append(data, size);
  return size;
}

void configure(Transfer& transfer, const HttpRequest& request) {
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(transfer.handle.get(), option, value);
  };
  // Waiting for a go-ahead before a large body costs a second with servers that send none.
  curl_slist* headers = curl_slist_append(nullptr, "Expect:");
  transfer.headers.reset(headers);
  for (const std::string& header : request.headers) curl_slist_append(headers, header.c_str());
  set(CURLOPT_HTTPHEADER, headers);
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  if (request.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    set(CURLOPT_POSTFIELDS, request.body->data());
  }
  if (request.method == "HEAD") set(CURLOPT_NOBODY, 1L);
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_USERAGENT, "millrace");
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_TIMEOUT_MS, std::chrono::ceil<std::chrono::milliseconds>(request.timeout).count());
  if (!request.caFile.empty()) set(CURLOPT_CAINFO, request.caFile.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  // After a time-out, libcurl would otherwise wait for the thread that is looking up the host.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_ERRORBUFFER, transfer.error.data());
  set(CURLOPT_WRITEFUNCTION, &receive);
  set(CURLOPT_WRITEDATA, &transfer);
  transfer.longestReply = request.longestReply;
}

void complete(Transfer& transfer, CURLcode result) {
  if (result != CURLE_OK) {
    transfer.reply.error =
        transfer.error[0] != '\0' ? transfer.error.data() : curl_easy_strerror(result);
    return;
  }
  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(transfer.handle.get(), CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(transfer.handle.get(), CURLINFO_RETRY_AFTER, &seconds);
  transfer.reply.status = static_cast<int>(status);
  transfer.reply.retryAfter = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, INT32_MAX));
}

}  // namespace

class HttpClient::State {
 public:
  explicit State(EventLoop& loop)
      : loop_(loop), timer_(loop.timer([this] { act(CURL_SOCKET_TIMEOUT, 0); })) {
    static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
    multi_.reset(kStarted == CURLE_OK ? curl_multi_init() : nullptr);
    if (!multi_) throw std::runtime_error("cannot start libcurl");
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &State::watchSocket);
    curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, &State::setTimer);
    curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  }
  State(const State&) = delete;

  ~State() {
    for (const auto& [handle, transfer] : transfers_)
      curl_multi_remove_handle(multi_.get(), handle);
  }

  void send(const HttpRequest& request, Done done) {
    auto transfer = std::make_unique<Transfer>();
    CURL* const handle = transfer->handle.get();
    if (handle == nullptr) throw std::bad_alloc();
    transfer->done = std::move(done);
    configure(*transfer, request);
    transfers_[handle] = std::move(transfer);
    curl_multi_add_handle(multi_.get(), handle);
  }

 private:
  static int watchSocket(CURL* /*handle*/, curl_socket_t socket, int wanted, void* self,
                         void* /*note*/) {
    auto& state = *static_cast<State*>(self);
    if (wanted == CURL_POLL_REMOVE) {
      state.watches_.erase(socket);
      return 0;
    }
    std::unique_ptr<Watch>& watch = state.watches_[socket];
    if (!watch) {
      watch = state.loop_.watch(socket, [&state, socket](bool readable, bool writable) {
        state.act(socket, (readable ? CURL_CSELECT_IN : 0) | (writable ? CURL_CSELECT_OUT : 0));
      });
    }
    watch->want((wanted & CURL_POLL_IN) != 0, (wanted & CURL_POLL_OUT) != 0);
    return 0;
  }

  static int setTimer(CURLM* /*multi*/, long milliseconds, void* self) {
    Timer& timer = *static_cast<State*>(self)->timer_;
    milliseconds < 0 ? timer.cancel() : timer.start(std::chrono::milliseconds(milliseconds));
    return 0;
  }

  void act(curl_socket_t socket, int events) {
    int count = 0;
    curl_multi_socket_action(multi_.get(), socket, events, &count);
    while (const CURLMsg* news = curl_multi_info_read(multi_.get(), &count)) {
      const std::unique_ptr<Transfer> transfer =
          std::move(transfers_.extract(news->easy_handle).mapped());
      complete(*transfer, news->data.result);
      curl_multi_remove_handle(multi_.get(), transfer->handle.get());
      transfer->done(std::move(transfer->reply));
    }
  }

  EventLoop& loop_;
  // libcurl calls back as it shuts down, so these two outlive it.
  std::unique_ptr<Timer> timer_;
  std::unordered_map<curl_socket_t, std::unique_ptr<Watch>> watches_;
  std::unique_ptr<CURLM, FreeWith<curl_multi_cleanup>> multi_;
  std::unordered_map<CURL*, std::unique_ptr<Transfer>> transfers_;
};

HttpClient::HttpClient(EventLoop& loop) : state_(std::make_unique<State>(loop)) {}
HttpClient::~HttpClient() = default;

void HttpClient::send(const HttpRequest& request, Done done) {
  state_->send(request, std::move(done));
}

Result<std::string> HttpClient::originOf(const std::string& url) {
  const std::unique_ptr<CURLU, FreeWith<curl_url_cleanup>> parts(curl_url());
  const CURLUcode parsed = curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0);
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parts.get(), which, &text, 0);
    const std::unique_ptr<char, FreeWith<curl_free>> owner(text);
    return std::string(text != nullptr ? text : "");
  };
  const std::string form = "write it as https://host/path";
  if (parsed != CURLUE_OK) return Error{curl_url_strerror(parsed) + ("; " + form)};
  const std::string scheme = part(CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return Error{"it is not http or https; " + form};
  const std::string port = part(CURLUPART_PORT);
  return scheme + "://" + part(CURLUPART_HOST) + (port.empty() ? "" : ":" + port);
}

}  // namespace millrace
