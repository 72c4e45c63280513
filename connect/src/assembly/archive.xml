<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>zip</format>
  </formats>
  <fileSets>
    <fileSet>
      <directory>..</directory>
      <outputDirectory/>
      <includes>
        <include>LICENSE</include>
        <include>docs/connect.md</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <!-- The worker has these. -->
      <excludes>
        <exclude>org.apache.kafka:*</exclude>
        <exclude>org.slf4j:*</exclude>
        <exclude>*:zstd-jni</exclude>
        <exclude>*:lz4-java</exclude>
        <exclude>*:snappy-java</exclude>
        <!-- Only compilers read these. -->
        <exclude>*:checker-qual</exclude>
        <exclude>*:error_prone_annotations</exclude>
        <exclude>*:j2objc-annotations</exclude>
        <exclude>*:listenablefuture</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
