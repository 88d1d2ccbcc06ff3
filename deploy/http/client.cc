#include "deploy/http/client.h"

#include <curl/curl.h>

#include <array>
#include <memory>

#include "topology/base/free_with.h"

namespace millrace::http {
namespace {

constexpr size_t kLargestAnswer = size_t{256} << 20;

using List = std::unique_ptr<curl_slist, FreeWith<curl_slist_free_all>>;

List listOf(const std::vector<std::string>& items) {
  curl_slist* list = nullptr;
  for (const std::string& item : items) list = curl_slist_append(list, item.c_str());
  return List(list);
}

struct Transfer {
  const Call& call;
  CURL* curl;
  Answer answer;
};

size_t collect(char* data, size_t /*one*/, size_t size, void* context) {
  auto& [call, curl, answer] = *static_cast<Transfer*>(context);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &answer.status);
  if (call.receive && answer.status == 200) return call.receive({data, size}) ? size : 0;
  return answer.body.append(data, size).size() > kLargestAnswer ? 0 : size;
}

int tick(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<Transfer*>(context)->call.receive({}) ? 0 : 1;
}

// Puts `host` in the URL, and gives the rule by which curl still connects to the one that was
// there.
std::vector<std::string> renameHost(std::string& url, const std::string& host) {
  const std::unique_ptr<CURLU, FreeWith<curl_url_cleanup>> parts(curl_url());
  const auto get = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parts.get(), which, &text, 0);
    const std::unique_ptr<char, FreeWith<curl_free>> owned(text);
    return std::string(text != nullptr ? text : "");
  };
  if (host.empty() || curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    return {};
  }
  const std::string rule = "::" + get(CURLUPART_HOST) + ":";
  curl_url_set(parts.get(), CURLUPART_HOST, host.c_str(), 0);
  url = get(CURLUPART_URL);
  return {rule};
}

}  // namespace

Result<Answer> send(const Call& call) {
  const std::unique_ptr<CURL, FreeWith<curl_easy_cleanup>> curl(curl_easy_init());
  const List headers = listOf(call.headers);
  std::string url = call.url;
  const List redirections = listOf(renameHost(url, call.tls.serverName));
  Transfer transfer{call, curl.get()};
  Answer& answer = transfer.answer;
  std::array<char, CURL_ERROR_SIZE> reason{};
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_CONNECT_TO, redirections.get());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(call.timeout.count()));
  set(CURLOPT_WRITEFUNCTION, collect);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_ERRORBUFFER, reason.data());
  for (const auto& [option, path] : {std::pair(CURLOPT_CAINFO, &call.tls.authorityFile),
                                     {CURLOPT_CAPATH, &call.tls.authorityFolder},
                                     {CURLOPT_SSLCERT, &call.tls.certificateFile},
                                     {CURLOPT_SSLKEY, &call.tls.keyFile}}) {
    if (!path->empty()) set(option, path->c_str());
  }
  set(CURLOPT_SSL_VERIFYPEER, call.tls.verifies ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, call.tls.verifies ? 2L : 0L);
  if (call.receive) {
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, tick);
    set(CURLOPT_XFERINFODATA, &transfer);
  }
  if (call.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body->size()));
    set(CURLOPT_POSTFIELDS, call.body->data());
  }
  const CURLcode code = curl_easy_perform(curl.get());
  if (code != CURLE_OK) return Error{reason[0] != '\0' ? reason.data() : curl_easy_strerror(code)};
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  return answer;
}

}  // namespace millrace::http
