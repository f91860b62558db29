#include "formats/formats.hpp"

#include <algorithm>
#include <array>

#include "formats/aliases.hpp"
#include "formats/bn_source.hpp"
#include "formats/model_text.hpp"
#include "formats/readers.hpp"
#include "formats/writers.hpp"
#include "support/files.hpp"

namespace bn {
namespace {

std::string write_bn(const Network& network, Notes&) { return bn_source(network); }

constexpr std::array table{
    Format{"bn", "bn", nullptr, write_bn},
    Format{"bif", "BIF", read_bif, write_bif},
    Format{"xmlbif", "XMLBIF", read_xml, write_xmlbif},
    Format{"bifxml", "XMLBIF", read_xml, write_xmlbif},
    Format{"xml", "XMLBIF", read_xml, write_xmlbif},
    Format{"net", "Hugin NET", read_net, write_net},
    Format{"xdsl", "GeNIe XDSL", read_xml, write_xdsl},
    Format{"uai", "UAI", read_uai, write_uai},
    Format{"json", "Gaussian JSON", read_gaussian_json, write_gaussian_json},
    Format{"dagitty", "dagitty", read_dagitty, write_dagitty},
    Format{"dag", "dagitty", read_dagitty, write_dagitty},
    Format{"modelstring", "bnlearn model string", read_model_string, write_model_string},
};

/// Room for the mark, after an XML declaration.
constexpr std::size_t head_bytes = 80;

}  // namespace

std::span<const Format> formats() { return table; }

const Format& format_for(std::string_view extension) {
  const auto found = std::ranges::find(table, extension, &Format::extension);
  if (found != table.end()) return *found;
  std::vector<std::string> known;
  for (const Format& format : table) known.push_back(fmt::format(".{}", format.extension));
  throw Error(extension.empty() ? "a model file needs an extension, which gives its format"
                                : fmt::format("no model format has the extension .{}", extension),
              fmt::format("the formats are {}", listed(known, "and", known.size())));
}

bool is_model_format(std::string_view extension) {
  const auto found = std::ranges::find(table, extension, &Format::extension);
  return found != table.end() && found->read != nullptr;
}

Network read_model(const std::string& path, const ReadOptions& options) {
  const Format& format = format_for(options.format.empty() ? extension_of(path) : options.format);
  if (format.read == nullptr) fail("{} is a bn program, which has to be run rather than read", path);
  const std::string text = read_file(path);
  // Weka gives XMLBIF the extension .bif.
  const auto read = format.read == read_bif && trimmed(text).starts_with('<') ? read_xml : format.read;
  if (read != read_xml) require_utf8(text, path);  // XML declares its own encoding
  return read(ModelText(text, path, options));
}

Notes write_model(const Network& network, const std::string& path) {
  Notes notes;
  write_file(path, format_for(extension_of(path)).write(network, notes));
  return notes;
}

bool was_written_by_bn(const std::string& path) {
  std::string head(head_bytes, '\0');
  head.resize(InputFile(path).read(head.data(), head.size()));
  if (head.contains(saved_mark)) return true;
  // Some formats have no comments to hold the mark. Such a file is bn's if bn would write the same bytes.
  try {
    Notes ignored;
    return format_for(extension_of(path)).write(read_model(path), ignored) == read_file(path);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace bn
