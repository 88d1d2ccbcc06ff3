#include "tests/watch/browser.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "deploy/http/client.h"

namespace millrace::test {
namespace {

constexpr std::chrono::seconds kPatience(90);

}  // namespace

Browser::Browser()
    : driver_({"chromedriver", fmt::format("--port={}", port_)}),
      url_(fmt::format("http://127.0.0.1:{}/session", port_)) {
  if (!eventually([&] { return acceptsConnections(port_); })) {
    throw std::runtime_error("ChromeDriver did not start: " + driver_.err());
  }
  std::vector<std::string> flags{"--headless",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--disable-dev-shm-usage",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                                 "--window-size=1400,1100",
                                 "--user-data-dir=" + profile_.path()};
  if (::geteuid() == 0) flags.emplace_back("--no-sandbox");
  for (std::string& flag : flags) flag = jsonString(flag);
  const std::string wanted =
      R"({"alwaysMatch": {"goog:chromeOptions": {"args": )" + jsonList(flags) + "}}}";
  url_ += "/" + post("", JsonObject().raw("capabilities", wanted))["sessionId"].Scalar();
}

Browser::~Browser() {
  EXPECT_TRUE(http::send({.url = url_, .method = "DELETE", .timeout = kPatience}));
}

YAML::Node Browser::post(const std::string& path, const JsonObject& body) const {
  const Result<http::Answer> answer =
      http::send({url_ + path, {"Content-Type: application/json"}, "POST", body.json(), kPatience});
  if (!answer) throw std::runtime_error(answer.error().message);
  if (answer->status != 200) throw std::runtime_error(answer->body.substr(0, 500));
  return YAML::Load(answer->body)["value"];
}

void Browser::open(const std::string& url) const {
  post("/url", JsonObject().text("url", url));
}

std::string Browser::evaluate(const std::string& expression) const {
  const std::string script = "return String(" + expression + ")";
  return post("/execute/sync", JsonObject().text("script", script).list("args", {})).Scalar();
}

std::string Browser::text(const std::string& selector) const {
  return evaluate(
      fmt::format("(found => found?.checkVisibility() ? found.innerText ?? found.textContent : '')"
                  "(document.querySelector({}))",
                  jsonString(selector)));
}

void Browser::expectToShow(const std::string& selector, const std::string& part) const {
  const bool shown = eventually([&] { return text(selector).find(part) != std::string::npos; });
  EXPECT_TRUE(shown) << selector << " lacks " << part << " on this page:\n" << text("body");
}

std::string Browser::find(const std::string& selector) const {
  const JsonObject query = JsonObject().text("using", "css selector").text("value", selector);
  return "/element/" + post("/element", query).begin()->second.Scalar();
}

void Browser::click(const std::string& selector) const {
  post(find(selector) + "/click", {});
}

void Browser::type(const std::string& selector, const std::string& keys) const {
  post(find(selector) + "/value", JsonObject().text("text", keys));
}

void Browser::press(const std::string& keys) const {
  type(":focus", keys);
}

}  // namespace millrace::test
