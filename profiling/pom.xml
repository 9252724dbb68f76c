<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cyclescope</groupId>
    <artifactId>cyclescope-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cyclescope-profiling</artifactId>
  <description>Sampling, perf.data, symbols, Intel PT, and what works on this machine.</description>

  <dependencies>
    <dependency>
      <groupId>dev.cyclescope</groupId>
      <artifactId>cyclescope-counters</artifactId>
    </dependency>
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
      <version>2.7.2</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.6.0-3</version>
    </dependency>
    <dependency>
      <groupId>tools.profiler</groupId>
      <artifactId>jfr-converter</artifactId>
      <version>4.5</version>
    </dependency>
    <dependency>
      <groupId>io.github.icedland.iced</groupId>
      <artifactId>iced-x86</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cyclescope</groupId>
      <artifactId>cyclescope-counters</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <configuration>
              <archive>
                <manifestEntries>
                  <Automatic-Module-Name>dev.cyclescope.profiling</Automatic-Module-Name>
                </manifestEntries>
              </archive>
            </configuration>
          </execution>
          <!-- Test helpers, for the other modules' tests and the benchmarks. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
