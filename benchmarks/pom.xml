<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cyclescope</groupId>
    <artifactId>cyclescope-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cyclescope-benchmarks</artifactId>
  <description>Comparisons with C and with the peers, side by side in one run.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <!-- ReportBenchmark compiles the project's sources, to have something to sample. -->
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
    <dependency>
      <!-- The fake machines use it. -->
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cyclescope</groupId>
      <artifactId>cyclescope-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.cyclescope</groupId>
      <artifactId>cyclescope-counters</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>dev.cyclescope</groupId>
      <artifactId>cyclescope-profiling</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
