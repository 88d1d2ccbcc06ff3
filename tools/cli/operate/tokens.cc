#include "tools/cli/operate/tokens.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "deploy/bundle.h"
#include "deploy/local/local_scheduler.h"
#include "topology/base/escape.h"
#include "topology/base/log.h"
#include "topology/base/text.h"
#include "topology/config/document.h"

namespace millrace {
namespace {

std::string chosenToken() {
  const char* token = ::getenv("MILLRACE_TOKEN");
  return std::string(trim(token != nullptr ? token : ""));
}

// A topology's name can't begin with a dot.
NodeFolder tokenFolder() {
  return NodeFolder(homeFolder() + "/.tokens");
}

// As a client on this machine names it.
http::Address fromHere(http::Address address) {
  if (address.host == "0.0.0.0" || address.host == "localhost") address.host = "127.0.0.1";
  if (address.host == "::") address.host = "::1";
  return address;
}

}  // namespace

std::string tokenToServeWith() {
  return chosenToken().empty() ? randomToken() : chosenToken();
}

Result<std::string> tokenFor(const http::Address& address) {
  if (!chosenToken().empty()) return chosenToken();
  const Result<Document> left = Document::read(tokenFolder().path(fromHere(address).text()));
  if (left) return left->text;
  return Error{
      fmt::format("no `millrace run` of yours is at {}; for another user's or another host's, set "
                  "MILLRACE_TOKEN",
                  address.text())};
}

std::string dashboardLink(http::Address address, const std::string& token) {
  std::string link = "http://" + fromHere(std::move(address)).text() + "/";
  if (!token.empty()) appendUrlEscaped(link.append("#token="), token);
  return link;
}

LeftToken::LeftToken(const http::Address& address, const std::string& token) {
  const NodeFolder folder = tokenFolder();
  std::error_code seenBelow;
  std::filesystem::create_directories(folder.path(), seenBelow);
  const std::string name = fromHere(address).text();
  if (const Result<> left = folder.replace(name, token); left) {
    path_ = folder.path(name);
  } else if (chosenToken().empty()) {
    log::warn(left.error().message + "; to use the dashboard, set MILLRACE_TOKEN or MILLRACE_HOME");
  }
}

LeftToken::~LeftToken() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

}  // namespace millrace
