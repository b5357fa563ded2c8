#include "catalog/records.hpp"

#include "support/sizes.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

/// Takes the text up to the separator, and the separator, off the front.
std::string_view take_until(std::string_view& text, char separator) {
  const size_t end = std::min(text.find(separator), text.size());
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return taken;
}

std::string take_word(std::string_view& line) { return std::string(take_until(line, ' ')); }

class RecordReader {
 public:
  void read(std::string_view line) {
    const std::string keyword = take_word(line);
    if (keyword == "package") return start_package(line);
    if (records_.packages.empty()) refuse("'", keyword, "' comes before any package");
    Package& package = records_.packages.back();
    if (keyword == "cite") {
      package.key = take_word(line);
      package.citation = line;
    } else if (keyword == "code" || keyword == "paper") {
      (keyword == "code" ? package.code : package.paper) = line;
    } else if (keyword == "note") {
      const auto [first, last] = waiting_.equal_range(take_word(line));
      for (auto entry = first; entry != last; ++entry) records_.entries[entry->second].note = line;
      waiting_.erase(first, last);
    } else {
      read_entry(keyword, line);
    }
  }

  Records finish() {
    require_notes();
    return std::move(records_);
  }

 private:
  void require_notes() const {
    if (waiting_.empty()) return;
    refuse("package ", records_.packages.back().name, " lacks its note ", waiting_.begin()->first);
  }

  void start_package(std::string_view name) {
    require_notes();
    records_.packages.emplace_back().name = name;
  }

  /// The suffixes that a building block is also offered with.
  static std::vector<std::string> variants(const std::string& kind) {
    if (kind == "kernel")
      return {"", "-centered", "-zero_diagonal", "-centered-zero_diagonal",
              "-zero_diagonal-centered"};
    if (kind == "rdm") return {"", "_normalized"};
    if (kind == "measure" || kind == "hsic" || kind == "distance" || kind == "similarity")
      return {""};
    refuse("there is no keyword '", kind, "'");
  }

  void read_entry(const std::string& keyword, std::string_view line) {
    const std::string kind = keyword == "original" || keyword == "derived" ? "measure" : keyword;
    const std::string& package = records_.packages.back().name;
    const std::string claimed = take_word(line);
    Entry entry{.id = concat(kind, "/", package, "/", claimed),
                .package = package,
                .name = claimed,
                .derived = keyword == "derived"};
    while (!line.empty()) {
      const std::string field = take_word(line);
      const std::string value = take_word(line);
      if (field == "as") {
        entry.native = concat(package, "/", value);
      } else if (field == "computes") {
        entry.name = value == "nothing" ? "" : value;
      } else if (field == "takes" && (value == "kernel" || value == "rdm")) {
        entry.takes = value == "kernel" ? Kind::kernel : Kind::rdm;
      } else if (field == "see") {
        waiting_.emplace(value, records_.entries.size());
      } else {
        refuse("an id cannot be followed by '", field, " ", value, "'");
      }
    }
    for (const std::string& suffix : variants(kind)) {
      Entry& added = records_.entries.emplace_back(entry);
      added.id += suffix;
      added.name += suffix;
    }
  }

  Records records_;
  std::multimap<std::string, size_t> waiting_;  ///< the entries whose notes are still to come
};

}  // namespace

Records parse_records(std::string_view text) {
  RecordReader reader;
  size_t number = 0;
  try {
    while (!text.empty()) {
      const std::string_view line = take_until(text, '\n');
      ++number;
      if (!line.empty() && !line.starts_with('#')) reader.read(line);
    }
    return reader.finish();
  } catch (const std::invalid_argument& error) {
    refuse("line ", number, " of the catalog: ", error.what());
  }
}

const Records& built_in_records() {
  static const Records records = parse_records(
#include "packages.inc"
  );
  return records;
}

const std::vector<Package>& packages() { return built_in_records().packages; }

}  // namespace similis
